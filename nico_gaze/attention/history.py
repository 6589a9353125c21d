"""The last minute of results, for asking what somebody meant."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable

from nico_gaze.attention.moments import Moment
from nico_gaze.attention.question import answer, checked_candidates, checked_span
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.result import Result
from nico_gaze.attention.weighing import LONGEST_LEAD
from nico_gaze.errors import GazeError
from nico_gaze.scene.targets import NO_TARGETS
from nico_gaze.settings import Settings

KEPT = 60.0  # seconds


class History:
    """Its times are by the clock of the results' `host_time`. Any thread may call it."""

    def __init__(self, settings: Settings | None = None, expected: Callable[[], Iterable[str]] = tuple) -> None:
        """`expected` gives the names that are right even while nothing in view has them."""
        self._settings, self._expected = settings or Settings(), expected
        self._moments: deque[Moment] = deque()
        self._names: set[str] = set()  # of all objects so far, since one that has left the table may have been meant
        self._scene = NO_TARGETS
        self._lock = threading.RLock()

    @property
    def newest(self) -> float | None:
        """The time of the newest result, if there is one."""
        with self._lock:
            return self._moments[-1].time if self._moments else None

    def see(self, result: Result) -> None:
        with self._lock:
            moments = self._moments
            if result.has_jumped:
                self.clear()
            if result.scene is not self._scene:
                self._scene = result.scene
                self._names.update(result.scene.names)
            moments.append(Moment.of(result.host_time, result.people, result.hands, moments[-1] if moments else None))
            while moments[0].time < result.host_time - KEPT - LONGEST_LEAD:
                moments.popleft()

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
            moments, known = list(self._moments), {*self._names, *self._expected()}
        if moments:
            now = moments[-1].time if now is None else max(now, moments[-1].time)
        start, end = checked_span(start, end, now)
        if now is not None and start < now - KEPT:
            raise GazeError(f"the span starts {now - start:.1f} s ago, and a minute is kept; the time is now {now:.3f}")
        allowed = checked_candidates(candidates, known)
        return answer(moments, start, end, allowed, person, self._settings.min_probability)
