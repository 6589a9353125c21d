"""What one recording's participant did, read from its saved results. Times are seconds from the first frame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nico_gaze.analysis.looks import LONGEST_FRAME, Look, LookLog
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.selection import State
from nico_gaze.errors import GazeError
from nico_gaze.media.saved_results import SavedFrame, SavedPerson, read_results

ROUNDING = 0.001  # seconds
NO_FACE, NO_FRAMES = "no_face", "no_frames"
VALID = (State.ON_TARGET.value, State.AMBIGUOUS.value, State.ELSEWHERE.value)
STATES = (*VALID, State.EYES_HIDDEN.value, State.UNKNOWN.value, NO_FACE, NO_FRAMES)


@dataclass
class Stretch:
    state: str
    start: float
    end: float


@dataclass(frozen=True)
class Timeline:
    looks: list[Look]
    stretches: list[Stretch]
    log: LookLog  # of everybody
    frames: int
    people: int  # who were the primary person at some time
    calibration: float | None  # at the end

    @property
    def duration(self) -> float:
        return self.log.duration

    def seconds_in(self, start: float, end: float) -> dict[str, float]:
        """For each of `STATES`."""
        seconds = dict.fromkeys(STATES, 0.0)
        for stretch in self.stretches:
            seconds[stretch.state] += max(min(stretch.end, end) - max(stretch.start, start), 0)
        return seconds | {NO_FRAMES: max(end - start - sum(seconds.values()), 0)}


def _state(person: SavedPerson | None) -> str:
    if person is None:
        return NO_FACE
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
        onsets = {person.id: frame.stamp - person.dwell for person in frame.people}
        for kind, these, those in ((EventKind.LOOK_ENDED, targets, now), (EventKind.LOOK_STARTED, now, targets)):
            frame.events += [
                Event(kind, id, target, stamp=onsets.get(id, frame.stamp))
                for id, target in these.items() - those.items()
            ]
        targets = now
        yield frame


def read_timeline(path: Path) -> Timeline:
    log, stretches, calibration = LookLog(), list[Stretch](), None
    primaries: Counter[int] = Counter()
    theirs: list[Look] = []
    frames = 0
    for frame in _with_events(read_results(path)):
        known = len(log.looks)
        time, frames = log.add(frame), frames + 1
        person = frame.people[0] if frame.people and frame.people[0].primary is not False else None
        if person:
            primaries[person.id] += 1
            theirs += [look for look in log.looks[known:] if look.person == person.id]
            calibration = person.calibration
        if stretches:
            is_pause = time - stretches[-1].end > LONGEST_FRAME
            stretches[-1].end = stretches[-1].end + log.period if is_pause else time
        state, start = _state(person), time
        if person and person.attended and stretches and stretches[-1].state == State.AMBIGUOUS:
            # A look is named only once it has lasted a moment, but it counts from its onset.
            start = stretches[-1].end = max(min(time - person.dwell, stretches[-1].end), stretches[-1].start)
            if start - stretches[-1].start < ROUNDING:
                start = stretches.pop().start
            stretches.append(Stretch(state, start, time))
        elif not stretches or stretches[-1].state != state or stretches[-1].end < time:
            stretches.append(Stretch(state, start, time))
    if not frames:
        raise GazeError(f"{path}: holds no frames")
    log.finish()
    stretches[-1].end = log.duration
    return Timeline(theirs, stretches, log, frames, len(primaries), calibration)
