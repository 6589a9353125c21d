"""What one recording's participant did, read from its saved results. Times are seconds from the first frame."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TypeVar

from nico_gaze.analysis.hand_owners import Hands
from nico_gaze.analysis.looks import Look, LookLog, SharedLook
from nico_gaze.analysis.participant import Followed, Participant, follow
from nico_gaze.analysis.stays import Stays
from nico_gaze.analysis.target_names import is_object
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.selection import State
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.media.saved_results import SavedFrame, SavedPerson, Triple, read_results
from nico_gaze.recording.sitting import Sitting

ROUNDING = 0.001  # seconds
RULED_OUT = 0.05  # the probability under which an ambiguous look is not at a target
NO_FACE, NO_FRAMES, SOMEONE_ELSE, UNCONFIRMED = "no_face", "no_frames", "someone_else", "unconfirmed"
NO_TARGET = "no_target"  # the eyes were read, but a trial's target was not among the targets
VALID = (State.ON_TARGET.value, State.AMBIGUOUS.value, State.ELSEWHERE.value)
STATES = (*VALID, State.EYES_HIDDEN.value, State.UNKNOWN.value, NO_FACE, NO_FRAMES, SOMEONE_ELSE, UNCONFIRMED)

LookT = TypeVar("LookT", Look, SharedLook)


@dataclass
class Stretch:
    state: str
    start: float
    end: float
    judged: frozenset[str] = frozenset()  # the targets for which it is known whether they are looked at

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass
class Timeline:
    log: LookLog = field(default_factory=LookLog)  # the looks of everybody
    people: int = 0  # who were seen
    problems: list[str] = field(default_factory=list)
    targets: set[str] = field(default_factory=set)  # all that anybody could have looked at
    looks: list[Look] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    shared: list[SharedLook] = field(default_factory=list)
    hands: Hands = field(default_factory=Hands)
    robot_had_a_target: bool = False
    stray_robot_looks: list[Look] = field(default_factory=list)  # at a name that is no target's
    frames: int = 0
    period: float = 0.0  # the usual seconds between frames; 0 for a single frame
    sitting: Sitting | None = None
    calibration: float | None = None  # at the end
    seated_late: float | None = None  # when the participant took over from a passer-by
    made_with: Mapping[str, Any] | None = None  # None for an older release's results

    @property
    def duration(self) -> float:
        return self.log.duration

    def between(self, start: float, end: float) -> Iterator[Stretch]:
        """Stretches that cover all of this time, also where the recording does not."""
        first = bisect_right(self.stretches, start, key=lambda stretch: stretch.end)
        for index in range(first, len(self.stretches)):
            stretch = self.stretches[index]
            if stretch.start >= end:
                break
            if stretch.start > start:
                yield Stretch(NO_FRAMES, start, stretch.start)
            yield Stretch(stretch.state, max(stretch.start, start), min(stretch.end, end), stretch.judged)
            start = stretch.end
        if start < end:
            yield Stretch(NO_FRAMES, start, end)

    def seconds_in(self, start: float, end: float) -> dict[str, float]:
        """For each of `STATES`."""
        seconds = dict.fromkeys(STATES, 0.0)
        for stretch in self.between(start, end):
            seconds[stretch.state] += stretch.length
        return seconds

    def unobserved(self, start: float, end: float, target: str | None, is_strict: bool) -> Iterator[Stretch]:
        """The time in which nothing says whether they looked at `target`, or without one, what they looked at.

        An ambiguous look that is plainly not at `target` is observed, unless this `is_strict`.
        """
        for stretch in self.between(start, end):
            if stretch.state in (State.ON_TARGET, State.ELSEWHERE):
                if target and target not in stretch.judged:
                    yield Stretch(NO_TARGET, stretch.start, stretch.end)
            elif is_strict or target not in stretch.judged:
                yield stretch

    def states(self) -> list[Stretch]:
        """The stretches, with neighbours of one state joined."""
        joined: list[Stretch] = []
        for stretch in self.stretches:
            _append(joined, Stretch(stretch.state, stretch.start, stretch.end))
        return joined


class _Sighting(NamedTuple):
    """What a timeline needs of one person. Who the participant is, only the whole recording tells."""

    id: int
    state: str
    judged: frozenset[str]
    onset: float | None  # of their look at a target


@dataclass(slots=True)
class _Run:
    """Frames in a row that differ only in their numbers."""

    start: float
    end: float
    people: list[_Sighting]  # in its first frame
    points: list[list[Triple | None]]  # each one's on the table, in each frame
    starts: list[float] = field(default_factory=list)  # of the frames
    calibrations: list[float | None] = field(default_factory=list)  # each one's, in its last frame

    def add(self, frame: SavedFrame) -> None:
        self.starts.append(frame.time)
        self.calibrations.clear()
        for points, person in zip(self.points, frame.people, strict=True):
            points.append(person.table_point)
            self.calibrations.append(person.calibration)


@lru_cache(1024)
def _as_names(targets: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(as_name, filter(None, targets)))


def _state(person: SavedPerson) -> State:
    """The first release wrote none."""
    if person.state:
        return person.state
    if person.attended:
        return State.ON_TARGET
    if not person.eyes_usable:
        return State.EYES_HIDDEN
    return State.ELSEWHERE if person.probabilities else State.UNKNOWN


def _judged(person: SavedPerson, state: State) -> tuple[str, ...]:
    if state is State.AMBIGUOUS:
        return tuple(target for target, probability in person.probabilities.items() if probability < RULED_OUT)
    return tuple(person.probabilities) if state in VALID else ()


def _sighting(person: SavedPerson, time: float) -> _Sighting:
    state, onset = _state(person), time - person.dwell if person.attended else None
    return _Sighting(person.id, state.value, _as_names(_judged(person, state)), onset)


def _outline(person: SavedPerson) -> tuple[object, ...]:
    """All that a stay, a sighting or the list of targets rests on, but for a look's onset."""
    state = _state(person)
    role = person.id, person.participant, person.primary, person.identity, person.eyes_usable
    return (
        role,
        state,
        person.attended,
        tuple(person.probabilities),
        state is State.AMBIGUOUS and _judged(person, state),
    )


def _with_events(frames: Iterable[SavedFrame]) -> Iterator[SavedFrame]:
    """The first release wrote neither states nor events."""
    targets: dict[int, str] = {}
    for frame in frames:
        if not targets and all(person.state for person in frame.people):
            yield frame
            continue
        now = {person.id: person.attended for person in frame.people if person.attended and person.state is None}
        onsets = {person.id: frame.time - person.dwell for person in frame.people}
        for kind, these, those in ((EventKind.LOOK_ENDED, targets, now), (EventKind.LOOK_STARTED, now, targets)):
            frame.events += [
                Event(kind, id, target, onsets.get(id, frame.time)) for id, target in these.items() - those.items()
            ]
        targets = now
        yield frame


def _append(stretches: list[Stretch], new: Stretch) -> None:
    last = stretches[-1] if stretches else None
    if last and (last.end, last.state, last.judged) == (new.start, new.state, new.judged):
        last.end = new.end
    else:
        stretches.append(new)


def _take_ambiguous_time(stretches: list[Stretch], start: float, onset: float) -> float:
    """A look is named only once it has lasted a moment, so it gets the ambiguous time since its `onset`.

    Gives the look's new start.
    """
    while stretches and (last := stretches[-1]).state == State.AMBIGUOUS and last.end == start > onset:
        if onset - last.start < ROUNDING:
            start = stretches.pop().start
        else:
            start = last.end = onset
    return start


def _those_of(followed: Followed, looks: Sequence[LookT]) -> list[LookT]:
    cut = (look.cut_to(*span) for look in looks for span in followed.spans.get(look.person, ()))
    return sorted((look for look in cut if look.end > look.start), key=lambda look: look.start)


def _read(path: Path, timeline: Timeline, stays: Stays) -> list[_Run]:
    """Fills in what does not depend on who the participant is. This loop sets a study's speed."""
    log, runs = timeline.log, list[_Run]()
    problems: dict[str, None] = {}
    outline: list[tuple[object, ...]] | None = None
    newest_problems = None
    turns: list[tuple[float, str]] = [(-math.inf, "")]  # each change of the robot's target
    has_broken_off = timeline.sitting is not None and not timeline.sitting.has_ended
    for frame in _with_events(read_results(path, may_be_cut_off=has_broken_off)):
        time, people = frame.time, frame.people
        if not log.time <= time < math.inf:
            raise GazeError(f"{path}: its time runs backward at frame {frame.frame}; is it two files joined?")
        log.add_frame(frame)
        if runs:
            runs[-1].end = log.duration
        before, outline = outline, list(map(_outline, people))
        if outline != before or log.duration != time:  # the latter after a gap
            runs.append(_Run(time, time, [_sighting(person, time) for person in people], [[] for _ in people]))
            stays.add(frame)
            timeline.targets.update(*(_as_names(tuple(person.probabilities)) for person in people))
        runs[-1].add(frame)
        timeline.hands.see(frame)
        if frame.problems is not newest_problems:
            newest_problems = frame.problems
            problems |= dict.fromkeys(newest_problems or ())
        timeline.made_with = timeline.made_with or frame.made_with
        if (frame.robot_target or "") != turns[-1][1]:
            turns.append((time, frame.robot_target or ""))
    if not runs:
        raise GazeError(f"{path}: holds no frames")
    log.finish()
    runs[-1].end = log.duration
    # The objects may be members of a group, so they stand in only if nobody's gaze was ever read.
    timeline.targets = timeline.targets or timeline.hands.targets or set(log.places)
    timeline.robot_had_a_target = len(turns) > 1 or bool(log.shared)  # older results name no target
    timeline.stray_robot_looks = [
        Look(0, name, start, end - start)
        for (start, name), (end, _) in pairwise([*turns, (log.duration, "")])
        if is_object(name) and name not in timeline.targets
    ]
    timeline.problems += _each_once(problems)
    return runs


def _each_once(problems: Iterable[str]) -> Iterable[str]:
    """Those that differ only in their numbers are one. The last stands, since a camera's turn takes some frames."""
    return {re.sub(r"[-+\d.]+", "", problem): problem for problem in problems}.values()


def _why_absent(people: Sequence[_Sighting], followed: Followed) -> str:
    if not people:
        return NO_FACE
    return SOMEONE_ELSE if all(person.id in followed.others for person in people) else UNCONFIRMED


def _add_run(timeline: Timeline, run: _Run, followed: Followed) -> None:
    stretches, start = timeline.stretches, run.start
    for person, points, calibration in zip(run.people, run.points, run.calibrations, strict=True):
        if followed.is_participant(person.id, run.start):
            if person.onset is not None:
                start = _take_ambiguous_time(stretches, start, person.onset)
            _append(stretches, Stretch(person.state, start, run.end, person.judged))
            for point, (begin, end) in zip(points, pairwise([*run.starts, run.end]), strict=True):
                timeline.log.add_table_time(point, end - begin)
            timeline.calibration = calibration
            return
    _append(stretches, Stretch(_why_absent(run.people, followed), start, run.end))


def read_timeline(path: Path, participant: Participant | None = None, sitting: Sitting | None = None) -> Timeline:
    """`sitting` is the one that the results are of."""
    timeline, stays = Timeline(sitting=sitting), Stays()
    runs = _read(path, timeline, stays)
    followed = follow(stays.finish(timeline.duration), participant)
    timeline.seated_late = followed.seated_late
    for run in runs:
        _add_run(timeline, run, followed)
    starts = [start for run in runs for start in run.starts]
    timeline.frames, timeline.people = len(starts), len({stay.id for stay in stays.all})
    timeline.looks, timeline.shared = _those_of(followed, timeline.log.looks), _those_of(followed, timeline.log.shared)
    timeline.hands.sort_out(timeline.log.gestures.all, followed, stays.all)
    timeline.period = median([later - one for one, later in pairwise(starts)] or [0.0])
    timeline.problems = [*followed.doubts, *timeline.problems]
    return timeline
