"""The last minute of results, for asking what somebody meant."""

import math
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable
from numbers import Real

from nico_gaze.attention.moments import Moment, primary_during, readings_of
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.result import Result
from nico_gaze.attention.wanted import listed, misspelling
from nico_gaze.attention.weighing import LONGEST_LEAD, weigh
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.scene.targets import NO_TARGETS
from nico_gaze.settings import Settings

KEPT = 60.0  # seconds
USUAL_SPAN = 2.0  # seconds
LATENCY = 1.0  # seconds by which a span may end after the newest result, whose image was taken a moment ago


class History:
    """Its times are by the clock of the results' `host_time`. Any thread may call it."""

    def __init__(self, settings: Settings | None = None, expected: Callable[[], Iterable[str]] = tuple) -> None:
        """`expected` gives the names that are right even while nothing in view has them."""
        self._settings, self._expected = settings or Settings(), expected
        self._moments: deque[Moment] = deque()
        self._names: set[str | None] = set()
        self._scene = NO_TARGETS
        self._lock = threading.RLock()

    @property
    def newest(self) -> float | None:
        """The time of the newest result, if there is one."""
        with self._lock:
            return self._moments[-1].time if self._moments else None

    def see(self, result: Result) -> None:
        with self._lock:
            if result.has_jumped:
                self.clear()
            if result.scene is not self._scene:
                self._scene = result.scene
                self.know(result.scene.names)
            self.add(result.host_time, result.people, result.hands)

    def add(self, time: float, people: Collection[object], hands: Collection[object]) -> None:
        """The people and the hands of a result, live or saved."""
        with self._lock:
            moments = self._moments
            moments.append(Moment.of(time, list(people), list(hands), moments[-1] if moments else None))
            while moments[0].time < time - KEPT - LONGEST_LEAD:
                moments.popleft()

    def know(self, names: Iterable[str]) -> None:
        """These may be candidates from now on, even after they have left the table."""
        with self._lock:
            self._names.update(names)

    def clear(self) -> None:
        """Forget what people did. The objects' names stay known."""
        with self._lock:
            self._moments.clear()

    def referent(
        self,
        start: float | None = None,
        end: float | None = None,
        candidates: Collection[str] = (),
        person: int = 0,
        now: float | None = None,
    ) -> Referent:
        """Which object was meant from `start` to `end`: by default the last two seconds, and the primary person.

        A caller with a clock gives `now`, so that a camera that has stopped does not answer for the present.
        """
        with self._lock:
            moments, allowed = list(self._moments), self._checked(candidates)
        if moments:
            now = moments[-1].time if now is None else max(now, moments[-1].time)
        start, end = checked_span(start, end, now)
        if not isinstance(person, Real) or not 0 <= person < math.inf:
            raise GazeError(f"person: must be an id, or 0 for the primary person, not {person!r}")
        moments = [moment for moment in moments if start - LONGEST_LEAD <= moment.time <= end]
        who = person or primary_during(moments, start)
        is_seen = person or any(moment.shows(who) for moment in moments)
        readings = readings_of(who, moments)
        return weigh(readings, start, end, allowed, self._settings.min_probability, who if is_seen else None)

    def _checked(self, candidates: Collection[str] | None) -> set[str]:
        given = [candidates] if isinstance(candidates, str) else list(() if candidates is None else candidates)
        if not all(isinstance(name, str) for name in given):
            raise GazeError("candidates: must be the objects' names, as text")
        names = set(map(as_name, given))
        known = {name for name in (*self._names, *self._expected()) if name} if names else set()
        if unknown := min(names - known, default=None):
            raise GazeError(
                misspelling(unknown, known)
                or f"`{unknown}` is none of the objects: {listed(known) or 'there are none'}"
            )
        return names - {""}


def checked_span(start: float | None, end: float | None, now: float | None) -> tuple[float, float]:
    """Without a `now`, nothing has been seen yet, and any time will do."""
    if not all(time is None or (isinstance(time, Real) and math.isfinite(time)) for time in (start, end)):
        raise GazeError(f"a span's start and end must be finite numbers of seconds, not {start!r} and {end!r}")
    if end is None:
        end = max((time for time in (start, now) if time is not None), default=0.0)
    if start is None:
        start = end - USUAL_SPAN
    if start > end:
        raise GazeError(f"the span ends {start - end:.3g} s before it starts")
    if now is not None and end > now + LATENCY:
        raise GazeError(f"the span ends {end - now:.1f} s in the future; the time is now {now:.3f}")
    if now is not None and start < now - KEPT - 1e-6:
        raise GazeError(f"the span starts {now - start:.1f} s ago, and a minute is kept; the time is now {now:.3f}")
    return start, end
