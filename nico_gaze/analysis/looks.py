"""The looks in a recording: who looked at what, from when, for how long."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.result import Result
from nico_gaze.media.saved_results import SavedFrame

LONGEST_FRAME = 1.0  # seconds; a longer gap is a pause in the recording
CELL = 0.01  # metres


@dataclass
class Look:
    person: int
    target: str
    start: float  # seconds from the first frame
    length: float

    @property
    def end(self) -> float:
        return self.start + self.length


class LookLog:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.table_time: dict[tuple[int, int], float] = defaultdict(float)  # seconds in each cell of the table
        self.places: dict[str, Sequence[float]] = {}  # where each object was last
        self.candidates: set[str] = set()  # all that anybody could have looked at
        self.duration = 0.0
        self.period = 0.0  # of the newest frames
        self._open: dict[int, Look] = {}
        self._previous: Result | SavedFrame | None = None
        self._objects: object = None
        self._zero = 0.0  # the stamp of the recording's start

    def add(self, result: Result | SavedFrame) -> float:
        """Gives the frame's time. It lasts until the next one. Where stamps jump back, the recording's time runs on."""
        gap = result.stamp - self._previous.stamp if self._previous else -1.0
        if 0 < gap <= LONGEST_FRAME:
            self.period = gap
        self._count_previous()
        events = result.events
        if gap < 0:
            ends = list(takewhile(lambda event: event.kind.endswith(("_ended", "_left")), events))
            self.note(ends)  # by the old stamps
            events = events[len(ends) :]
            self._zero = result.stamp - self.duration
        self.note(events)
        objects = result.scene if isinstance(result, Result) else result.objects
        if objects is not self._objects:
            self._objects = objects
            self.places |= {thing.id: tuple(thing.position) for thing in result.objects or ()}
        for person in result.people:
            self.candidates.update(filter(None, person.probabilities))
        self._previous = result
        return result.stamp - self._zero

    def note(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind is EventKind.LOOK_STARTED:
                self._open[event.person] = Look(event.person, event.target, event.stamp - self._zero, 0.0)
                self.looks.append(self._open[event.person])
            elif event.kind is EventKind.LOOK_ENDED and (look := self._open.pop(event.person, None)):
                look.length = event.stamp - self._zero - look.start

    def finish(self) -> None:
        """A look that has had no end lasts to that of the recording."""
        self._count_previous()
        for look in self._open.values():
            look.length = self.duration - look.start
        self._previous, self._open = None, {}

    def _count_previous(self) -> None:
        if self._previous is None:
            return
        self.duration = self._previous.stamp - self._zero + self.period
        for person in self._previous.people[:1]:
            if person.table_point is not None and person.primary is not False:
                self.table_time[int(person.table_point[0] // CELL), int(person.table_point[1] // CELL)] += self.period

    def by_target(self) -> dict[tuple[int, str], list[Look]]:
        groups = defaultdict(list)
        for look in self.looks:
            groups[look.person, look.target].append(look)
        return dict(sorted(groups.items()))
