"""The one place that judges the images' stamps. Every stage goes by the `Tick` that it gives."""

import math
from collections import deque
from typing import NamedTuple

from nico_gaze.capture import Tick
from nico_gaze.problems import Cause, Problem
from nico_gaze.settings import Timing

USUAL_PERIOD = 1 / 30  # seconds that a frame stands for when nothing says how long it lasted
SAME_CLOCK = 0.15  # seconds between a stamp and its image's arrival, up to which the two clocks are taken for one
SMALLEST_SLIP, LARGEST_SLIP = 0.25, 3.0  # seconds by which a stamp is off, within which its arrival can correct it
LONGEST_PAUSE = 900.0  # seconds; a longer step is believed only if the arrivals or the next frames bear it out
FRAMES_TO_JUMP = 3  # odd stamps in a row, after which time has really jumped
FRAMES_TO_CATCH_UP = 8
FRAMES_TO_GIVE_UP = 60  # corrected stamps in a row, after which the camera's clock has been set
RECENT, ENOUGH = 30, 5  # frames whose lag is kept, and that are needed before it is reported


class _Arrival(NamedTuple):
    stamp: float
    arrival: float

    @property
    def lag(self) -> float:
        return self.arrival - self.stamp


class Clock:
    """A frame goes on, is late and dropped, or shows that time has jumped.

    Where the moment of its arrival is known, as in ROS and in a bag, that is a second clock to check the stamp by.
    """

    def __init__(self, timing: Timing = "auto") -> None:
        self._timing = timing
        self._last: Tick | None = None
        self._last_arrival: float | None = None
        self._origin = 0.0  # the stamp at which the time was 0
        self._period = math.inf  # between the last two stamps that were believed
        self._recent: deque[_Arrival] = deque(maxlen=RECENT)  # of the believed stamps
        self._lag, self._least_lag = 0.0, math.inf  # from stamp to arrival: now, and since the last jump
        self._odd = 0  # stamps in a row that were not believed
        self._has_dropped = self._is_reset = False

    def reset(self) -> None:
        """The next stamp is believed, whatever it is. The time still runs on."""
        self._is_reset = True
        self._forget_arrivals()

    def tick(self, stamp: float, arrival: float | None = None, is_judged: bool = False) -> Tick | None:
        """None for a frame that is to be dropped. An `arrival` of 0 is from a clock that has not started.

        A stamp that `is_judged` has passed the clock of another process, so if it is odd, time has jumped.
        """
        if self._timing == "arrival" and not is_judged:
            stamp = arrival or stamp
        if self._timing != "auto" or not arrival:
            arrival = None
        tick = self._judge(stamp, arrival, is_judged)
        self._has_dropped, self._is_reset = tick is None, False
        if tick:
            self._last, self._last_arrival = tick, arrival
        return tick

    def _judge(self, stamp: float, arrival: float | None, is_judged: bool) -> Tick | None:
        if self._last is None:
            self._origin = stamp
            return self._believe(stamp, arrival, 0.0)
        step, waited = stamp - self._last.stamp, self._waited(arrival)
        if self._is_reset or self._fits(step, stamp, arrival, waited):
            self._period = step if step > 0 else math.inf
            return self._believe(stamp, arrival, self._time_at(stamp, self._last.time, waited))
        if step == 0 and not self._odd:
            time = self._last.time + (waited or min(self._period / 2, USUAL_PERIOD))
            problems = [Problem(Cause.UNSTEADY_STAMPS)] if waited else []
            return self._tick(stamp, time, arrival or stamp, problems)
        if is_judged:
            return self._jump(stamp, arrival, self._last, waited)

        self._odd += 1
        # A stamp that is a little behind waits to catch up, because the one before it may have been ahead.
        if step <= 0 and self._odd <= (FRAMES_TO_CATCH_UP if step >= -SMALLEST_SLIP else 1):
            return None
        if arrival and waited and self._can_correct(step, waited, arrival - stamp):
            corrected = self._last.stamp + waited
            host_time = self._host_time(corrected, arrival)
            return self._tick(corrected, self._last.time + waited, host_time, [Problem(Cause.UNSTEADY_STAMPS)])
        return self._jump(stamp, arrival, self._last, waited) if self._odd >= FRAMES_TO_JUMP else None

    def _jump(self, stamp: float, arrival: float | None, last: Tick, waited: float | None) -> Tick:
        step = stamp - last.stamp
        time = last.time + (waited or max(step, USUAL_PERIOD))
        self._origin, self._period = stamp - time, math.inf
        self._forget_arrivals()
        return self._believe(stamp, arrival, time, jump=step)

    def _forget_arrivals(self) -> None:
        self._recent.clear()
        self._lag, self._least_lag = 0.0, math.inf

    def _waited(self, arrival: float | None) -> float | None:
        """Seconds between the last frame's arrival and this one's, if that is known."""
        if arrival is None or self._last_arrival is None or arrival <= self._last_arrival:
            return None
        return arrival - self._last_arrival

    def _fits(self, step: float, stamp: float, arrival: float | None, waited: float | None) -> bool:
        if step <= SMALLEST_SLIP:
            return step > 0
        if arrival is None or not self._arrives_in_real_time(arrival - stamp):
            return step <= max(LONGEST_PAUSE, 2 * (waited or 0))
        # An image can be held up on its way, but it cannot come sooner after its stamp than all before it.
        return arrival - stamp > self._least_lag - SMALLEST_SLIP

    def _can_correct(self, step: float, waited: float, lag: float) -> bool:
        is_slip = abs(step - waited) <= LARGEST_SLIP and self._odd < FRAMES_TO_GIVE_UP
        return is_slip and self._arrives_in_real_time(lag)

    def _arrives_in_real_time(self, lag: float) -> bool:
        """Not so for a bag that is played at another speed, or that was written all at once. `lag` is the newest."""
        if len(self._recent) < 2:
            return bool(self._recent) and min(abs(self._lag), abs(lag)) <= SAME_CLOCK
        first, last = self._recent[0], self._recent[-1]
        stamped = last.stamp - first.stamp
        return stamped / 2 < last.arrival - first.arrival < 2 * stamped

    def _time_at(self, stamp: float, last_time: float, waited: float | None) -> float:
        if stamp - self._origin <= last_time:  # the time has run on while the stamps stood still
            self._origin = stamp - last_time - (waited or min(self._period, USUAL_PERIOD))
        return stamp - self._origin

    def _host_time(self, stamp: float, arrival: float | None) -> float:
        return stamp if arrival is None or abs(self._lag) <= SAME_CLOCK else arrival

    def _believe(self, stamp: float, arrival: float | None, time: float, jump: float = 0.0) -> Tick:
        self._odd = 0
        if arrival is not None:
            self._recent.append(_Arrival(stamp, arrival))
            # The short lags are the clocks' difference. The very shortest may be a single odd stamp's.
            self._lag = sorted(frame.lag for frame in self._recent)[len(self._recent) // 10]
            self._least_lag = min(self._least_lag, self._lag)
        problems = [Problem(Cause.TIME_JUMPED, detail=f"{jump:+.1f}")] if jump else []
        return self._tick(stamp, time, self._host_time(stamp, arrival), problems, has_jumped=bool(jump))

    def _tick(
        self, stamp: float, time: float, host_time: float, problems: list[Problem], has_jumped: bool = False
    ) -> Tick:
        if self._has_dropped:
            problems.append(Problem(Cause.LATE_FRAME))
        if abs(self._lag) > SAME_CLOCK and len(self._recent) >= ENOUGH:
            side = "lag" if self._lag > 0 else "lead"
            problems.append(Problem(Cause.OTHER_CLOCK, detail=f"{side} their arrival by {abs(self._lag):.1f} s"))
        return Tick(stamp, time, host_time, has_jumped, tuple(problems))
