"""Asking saved results which object somebody meant."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from operator import attrgetter
from pathlib import Path

from nico_gaze.analysis.target_names import is_object
from nico_gaze.attention.moments import Moment
from nico_gaze.attention.question import LATENCY, answer, checked_candidates, checked_span
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.weighing import LONGEST_LEAD
from nico_gaze.errors import GazeError
from nico_gaze.media.saved_results import read_results
from nico_gaze.recording.sitting import is_sitting, read_sitting
from nico_gaze.settings import Settings


class SavedHistory:
    """As the pipeline's history, but all of a recording is kept."""

    def __init__(self, path: Path, by_stamps: bool = False) -> None:
        """`path` is JSON Lines or a sitting. Times count from the first frame, unless they are `by_stamps`."""
        sitting = read_sitting(path) if is_sitting(path) else None
        self._moments: list[Moment] = []
        self._min_probability = Settings.min_probability
        answers, ids = set[str](), set[str]()
        last, objects = None, None
        for frame in read_results(sitting.results if sitting else path, bool(sitting and not sitting.has_ended)):
            time = frame.stamp if by_stamps else frame.time
            if last and time < last.time:
                cause = (
                    "its stamps jump back, so give times from its first frame" if by_stamps else "its time runs back"
                )
                raise GazeError(f"{path}, frame {frame.frame}: {cause}")
            last = Moment.of(time, frame.people, frame.hands or (), last)
            self._moments.append(last)
            answers.update(*(one.probabilities for one in (*frame.people, *(frame.hands or ()))))
            if frame.objects is not objects:
                objects = frame.objects
                ids.update(thing.id for thing in objects or ())
            if settings := (frame.made_with or {}).get("settings"):
                self._min_probability = settings.get("min_probability", self._min_probability)
        if not self._moments:
            raise GazeError(f"{path}: holds no frames")
        # The objects may be members of a group, so they stand in only if nothing was ever judged.
        self._known = set(filter(is_object, answers)) or ids

    def referent(
        self, start: float | None = None, end: float | None = None, candidates: Collection[str] = (), person: int = 0
    ) -> Referent:
        moments, time = self._moments, attrgetter("time")
        start, end = checked_span(start, end, now=moments[-1].time)
        if end < moments[0].time - LATENCY:
            raise GazeError(f"the span ends before the first frame, which is at {moments[0].time:.3f}")
        near = moments[bisect_left(moments, start - LONGEST_LEAD, key=time) : bisect_right(moments, end, key=time)]
        return answer(near, start, end, checked_candidates(candidates, self._known), person, self._min_probability)
