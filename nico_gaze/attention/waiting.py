"""Waiting for somebody to look at something."""

import math
import threading
from collections.abc import Collection
from dataclasses import dataclass

from nico_gaze.attention.coverage import SHORTEST_OUTAGE, Coverage
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.wanted import WantedTargets
from nico_gaze.defaults import Word
from nico_gaze.errors import GazeError

SETTLING = 0.3  # seconds within which a new look gets its name
ROUNDING = 0.01  # seconds
LATE_TARGET = 3.0  # seconds that a wait without a timeout gives a name that seems misspelt


class Outcome(Word):
    LOOKED = "looked"
    TIMED_OUT = "timed_out"  # they could be seen, and did not look
    COULD_NOT_SEE = "could_not_see"  # it cannot be told whether they looked
    UNKNOWN_TARGET = "unknown_target"  # nothing had that name


@dataclass(frozen=True)
class Waited:
    outcome: Outcome
    target: str = ""
    latency: float = math.nan  # from the start of the wait to the look's onset; 0 if they were looking already
    person: int = 0
    message: str = ""  # the cause of COULD_NOT_SEE or UNKNOWN_TARGET, or of a look without a latency


class LookWaiter:
    """Its times are by the clock of the results' `host_time`. Any thread may call it, and its first outcome stays."""

    def __init__(
        self,
        targets: Collection[str],
        start: float | None = None,
        dwell: float = 0,
        timeout: float = 0,
        person: int = 0,
        expected: Collection[str] = (),
    ) -> None:
        """No `targets` means any, no `timeout` means for ever, and no `person` means the primary one.

        Without a `start`, it starts with the first call. `expected` names are right even while they are not in view.
        """
        if not (0 <= dwell < math.inf and timeout >= 0):
            raise GazeError("dwell and timeout must be seconds, and not negative")
        self._wanted = WantedTargets(targets, expected)
        self._coverage = Coverage(self._wanted.names, dwell)
        self._dwell, self._id = dwell, person
        self.timeout = timeout or math.inf
        self.start = start
        self._clock = -math.inf  # the newest time that `elapsed` was given
        self._frame: float | None = None  # seconds from the start to the newest result
        self._unseen: list[tuple[float, float]] = []  # frames without open eyes: the time and the length of each
        self._blind = 0.0  # seconds since the last frame with open eyes
        self._seen_again = -math.inf  # the first such frame after a long time without
        self._waited: Waited | None = None
        self._lock = threading.RLock()
        self.watched: PersonResult | None = None

    def update(self, result: Result) -> Waited | None:
        """None while it waits."""
        with self._lock:
            self._waited = self._waited or self._judge(result)
            return self._waited

    def elapsed(self, now: float) -> float:
        """Seconds since the start. A jump back of the clock, as when a bag loops, takes no time."""
        with self._lock:
            if self.start is None:
                self.start = now
            elif now < self._clock:
                self.start += now - self._clock
            self._clock = now
            return now - self.start

    def expire(self, now: float) -> Waited | None:
        """For when no results come."""
        with self._lock:
            if self.elapsed(now) >= self.timeout:
                self._waited = self._waited or self._without_a_look()
            return self._waited

    def complaint(self) -> str:
        """A message while a wanted name has not been among the targets."""
        with self._lock:
            return self._wanted.complaint()

    def _judge(self, result: Result) -> Waited | None:
        time = self._time_of(result)
        person = self.watched = self._person_in(result)
        self._wanted.see(result.targets)
        self._account_for(result, person, time)
        if looked := person and self._looked(person, time):
            return looked
        if time >= self.timeout and not (person and self._may_settle(person, time)):
            return self._without_a_look()
        if self.timeout == math.inf and time >= LATE_TARGET and (message := self._wanted.misspelling()):
            return Waited(Outcome.UNKNOWN_TARGET, message=message)
        return None

    def _time_of(self, result: Result) -> float:
        """Seconds from the start. It is negative for an image that was taken before then."""
        if self.start is None:
            self.start = result.host_time
        time, before = result.host_time - self.start, self._frame or 0.0
        if result.has_jumped and time < before:
            self.start, self._clock = result.host_time - before, -math.inf
            return before
        return time

    def _person_in(self, result: Result) -> PersonResult | None:
        if self._id:
            return next((person for person in result.people if person.id == self._id), None)
        return result.primary

    def _account_for(self, result: Result, person: PersonResult | None, time: float) -> None:
        """A result stands for the time since the one before it, so a single image proves nothing."""
        seconds = max(min(time, self.timeout) - max(self._frame or 0.0, 0.0), 0.0)
        self._coverage.add_gap(seconds)
        if self._frame is not None:
            self._coverage.add_frame(person, self._wanted.names - result.targets.answers, seconds)
        self._frame = time
        self._blind += seconds
        if person is None or not person.shows_a_look:
            self._unseen.append((time, seconds))
            return
        if self._blind > SHORTEST_OUTAGE:
            self._seen_again = time
        self._blind = 0.0

    def _looked(self, person: PersonResult, time: float) -> Waited | None:
        """Time with shut eyes, or with no face, is no part of the dwell."""
        if not person.shows_a_look:
            return None
        onset = max(time - person.dwell, 0.0)
        self._unseen = [(at, seconds) for at, seconds in self._unseen if at > onset]
        complete = onset + self._dwell + sum(seconds for _, seconds in self._unseen)
        if person.attended not in self._wanted or complete > min(time, self.timeout) + 1e-6:
            return None
        if onset > 0 and abs(onset - self._seen_again) < ROUNDING:
            message = "the look began while they could not be seen, so its latency is not known"
            return Waited(Outcome.LOOKED, person.attended or "", math.nan, person.id, message)
        return Waited(Outcome.LOOKED, person.attended or "", onset, person.id)

    def _may_settle(self, person: PersonResult, time: float) -> bool:
        """Whether a look that began just in time may be about to get its name."""
        leader = max(person.probabilities, key=person.probabilities.__getitem__, default=None)
        return leader in self._wanted and time < self.timeout - self._dwell + SETTLING

    def _without_a_look(self) -> Waited:
        if message := self._wanted.complaint():
            return Waited(Outcome.UNKNOWN_TARGET, message=message)
        self._coverage.add_gap(self.timeout - (self._frame or 0.0))
        message = self._coverage.shortfall(self.timeout)
        return Waited(Outcome.COULD_NOT_SEE if message else Outcome.TIMED_OUT, message=message)
