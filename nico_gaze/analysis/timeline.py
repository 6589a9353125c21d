"""What one recording's participant did, read from its saved results. Times are seconds from the first frame."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nico_gaze.analysis.looks import Look, LookLog
from nico_gaze.analysis.participant import Followed, Participant, follow, stays_in
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.selection import State
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.media.saved_results import SavedFrame, SavedPerson, read_results

ROUNDING = 0.001  # seconds
NO_FACE, NO_FRAMES, SOMEONE_ELSE, UNCONFIRMED = "no_face", "no_frames", "someone_else", "unconfirmed"
NO_TARGET = "no_target"  # the eyes were read, but a trial's target was not among the targets
VALID = (State.ON_TARGET.value, State.AMBIGUOUS.value, State.ELSEWHERE.value)
STATES = (*VALID, State.EYES_HIDDEN.value, State.UNKNOWN.value, NO_FACE, NO_FRAMES, SOMEONE_ELSE, UNCONFIRMED)


@dataclass
class Stretch:
    state: str
    start: float
    end: float
    targets: frozenset[str] = frozenset()  # that a look could be named after

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass
class Timeline:
    log: LookLog  # of everybody
    people: int  # who were seen
    problems: list[str]
    looks: list[Look] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    frames: int = 0
    calibration: float | None = None  # at the end
    made_with: Mapping[str, Any] | None = None  # None for an older release's results

    @property
    def duration(self) -> float:
        return self.log.duration

    def between(self, start: float, end: float) -> Iterator[Stretch]:
        """Stretches that cover all of this time, also where the recording does not."""
        first = bisect_right(self.stretches, start, key=lambda stretch: stretch.end)
        for stretch in self.stretches[first:]:
            if stretch.start >= end:
                break
            if stretch.start > start:
                yield Stretch(NO_FRAMES, start, stretch.start)
            yield Stretch(stretch.state, max(stretch.start, start), min(stretch.end, end), stretch.targets)
            start = stretch.end
        if start < end:
            yield Stretch(NO_FRAMES, start, end)

    def seconds_in(self, start: float, end: float) -> dict[str, float]:
        """For each of `STATES`."""
        seconds = dict.fromkeys(STATES, 0.0)
        for stretch in self.between(start, end):
            seconds[stretch.state] += stretch.length
        return seconds

    def unobserved(self, start: float, end: float, target: str) -> Iterator[Stretch]:
        """The time in which nothing says whether they looked at `target`."""
        for stretch in self.between(start, end):
            if stretch.state not in (State.ON_TARGET, State.ELSEWHERE):
                yield stretch
            elif target not in stretch.targets:
                yield Stretch(NO_TARGET, stretch.start, stretch.end)


def _state(person: SavedPerson | None, frame: SavedFrame, followed: Followed) -> str:
    if person is None:
        if not frame.people:
            return NO_FACE
        return SOMEONE_ELSE if all(one.id in followed.others for one in frame.people) else UNCONFIRMED
    if person.state:
        return person.state.value
    if person.attended:
        return State.ON_TARGET.value
    return (
        State.EYES_HIDDEN if not person.eyes_usable else State.ELSEWHERE if person.probabilities else State.UNKNOWN
    ).value


def _with_events(frames: Iterable[SavedFrame]) -> Iterator[SavedFrame]:
    """The first release wrote neither states nor events."""
    targets: dict[int, str] = {}
    for frame in frames:
        now = {person.id: person.attended for person in frame.people if person.attended and person.state is None}
        onsets = {person.id: frame.time - person.dwell for person in frame.people}
        for kind, these, those in ((EventKind.LOOK_ENDED, targets, now), (EventKind.LOOK_STARTED, now, targets)):
            frame.events += [
                Event(kind, id, target, onsets.get(id, frame.time)) for id, target in these.items() - those.items()
            ]
        targets = now
        yield frame


def _add(stretches: list[Stretch], new: Stretch, onset: float | None) -> None:
    """A look is named only once it has lasted a moment, so it takes the ambiguous time since its `onset`."""
    last = stretches[-1] if stretches and stretches[-1].end == new.start else None
    if last and onset is not None and last.state == State.AMBIGUOUS:
        new.start = last.end = max(min(onset, last.end), last.start)
        if last.length < ROUNDING:
            new.start = stretches.pop().start
    elif last and (last.state, last.targets) == (new.state, new.targets):
        return
    stretches.append(new)


def _looks_of(followed: Followed, log: LookLog) -> list[Look]:
    cut = (look.cut_to(*span) for look in log.looks for span in followed.spans.get(look.person, ()))
    return sorted((look for look in cut if look.length > 0), key=lambda look: look.start)


def read_timeline(path: Path, participant: Participant | None = None) -> Timeline:
    stays = stays_in(read_results(path))
    followed = follow(stays, participant)
    timeline = Timeline(LookLog(), len({stay.id for stay in stays}), list(followed.doubts))
    log, stretches = timeline.log, timeline.stretches
    problems: dict[str, str] = {}  # by their words, for the numbers in them change
    for frame in _with_events(read_results(path)):
        if not log.time <= frame.time < math.inf:
            raise GazeError(f"{path}: its time runs backward at frame {frame.frame}; is it two files joined?")
        person = followed.person_in(frame)
        log.add_for(person, frame)
        if stretches:
            stretches[-1].end = log.duration
        targets = frozenset(map(as_name, person.probabilities if person else ()))
        onset = frame.time - person.dwell if person and person.attended else None
        _add(stretches, Stretch(_state(person, frame, followed), frame.time, frame.time, targets), onset)
        for problem in frame.problems or ():
            problems.setdefault(re.sub(r"[-+\d.]+", "", problem), problem)
        timeline.frames += 1
        timeline.made_with = timeline.made_with or frame.made_with
        timeline.calibration = person.calibration if person else timeline.calibration
    if not stretches:
        raise GazeError(f"{path}: holds no frames")
    log.finish()
    stretches[-1].end = log.duration
    timeline.looks = _looks_of(followed, log)
    timeline.problems += problems.values()
    return timeline
