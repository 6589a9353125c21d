"""The looks in a recording: who looked at what, from when, for how long."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.result import Result

LONGEST_FRAME = 1.0  # seconds; a longer gap is a pause in the recording


@dataclass
class Look:
    person: int
    target: str
    start: float  # seconds from the first frame
    length: float


class LookLog:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.table_time: dict[tuple[int, int], float] = defaultdict(float)  # seconds in each square centimetre
        self.duration = 0.0
        self._open: dict[int, Look] = {}
        self._previous: Result | None = None
        self._zero = 0.0  # the stamp of the recording's start
        self._period = 0.0

    def add(self, result: Result) -> None:
        """A frame lasts until the next one. Where stamps jump back, the recording's time runs on."""
        gap = result.stamp - self._previous.stamp if self._previous else -1.0
        if 0 < gap <= LONGEST_FRAME:
            self._period = gap
        self._count_previous()
        events = result.events
        if gap < 0:
            self.note([event for event in events if event.kind is EventKind.LOOK_ENDED])  # by the old stamps
            events = [event for event in events if event.kind is EventKind.LOOK_STARTED]
            self._zero = result.stamp - self.duration
        self.note(events)
        self._previous = result

    def note(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind is EventKind.LOOK_STARTED:
                self._open[event.person] = Look(event.person, event.target, event.stamp - self._zero, 0.0)
                self.looks.append(self._open[event.person])
            else:
                look = self._open.pop(event.person)
                look.length = event.stamp - self._zero - look.start

    def finish(self, events: Sequence[Event]) -> None:
        """With the events of `GazePipeline.finish`."""
        self.note(events)
        self._count_previous()
        self._previous = None

    def _count_previous(self) -> None:
        if self._previous is None:
            return
        self.duration = self._previous.stamp - self._zero + self._period
        for person in self._previous.people:
            if person.table_point is not None:
                x, y = (person.table_point[:2] // 0.01).astype(int).tolist()
                self.table_time[x, y] += self._period

    def by_target(self) -> dict[tuple[int, str], list[Look]]:
        groups = defaultdict(list)
        for look in self.looks:
            groups[look.person, look.target].append(look)
        return dict(sorted(groups.items()))
