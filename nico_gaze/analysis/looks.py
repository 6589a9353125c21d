"""The looks in a recording: who looked at what, from when, for how long."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.defaults import as_name
from nico_gaze.media.saved_results import SavedFrame, SavedPerson

# A frame lasts until the next one, unless that is a gap: longer than this many seconds, and this many usual periods.
SHORTEST_GAP, PERIODS_IN_A_GAP = 0.25, 3
LONGEST_FIRST_PERIOD = 1.0  # seconds
RECENT = 9  # intervals between frames, whose median is the usual period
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

    def cut_to(self, start: float, end: float) -> "Look":
        """Its length is negative if it lies outside."""
        start = max(self.start, start)
        return replace(self, start=start, length=min(self.end, end) - start)


class LookLog:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.table_time: dict[tuple[int, int], float] = defaultdict(float)  # seconds in each cell of the table
        self.places: dict[str, Sequence[float]] = {}  # where each object was last
        self.candidates: set[str] = set()  # all that anybody could have looked at
        self.time = -math.inf  # of the newest frame
        self.duration = 0.0  # up to the end of the frame before the newest; after `finish`, of the last
        self._intervals: deque[float] = deque(maxlen=RECENT)
        self._open: dict[int, Look] = {}
        self._cell: tuple[int, int] | None = None  # where the newest frame's gaze met the table
        self._objects: object = None

    def add(self, result: Result) -> None:
        self.add_for(result.primary, result)

    def add_for(self, person: PersonResult | SavedPerson | None, result: Result | SavedFrame) -> None:
        """The time on the table is that of `person`."""
        if math.isfinite(self.time):
            interval = result.time - self.time
            self._end_frame(self.time + self._usual_period() if self._is_gap(interval) else result.time)
            self._intervals.append(interval)
        self.time = result.time
        point = person.table_point if person else None
        self._cell = None if point is None else (int(point[0] // CELL), int(point[1] // CELL))
        self.note(result.events)
        objects = result.scene if isinstance(result, Result) else result.objects
        if objects is not self._objects:
            self._objects = objects
            self.places |= {as_name(thing.id): tuple(thing.position) for thing in result.objects or ()}
        for one in result.people:
            self.candidates.update(map(as_name, filter(None, one.probabilities)))

    def note(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind is EventKind.LOOK_STARTED:
                self._open[event.person] = Look(event.person, as_name(event.target), event.time, 0.0)
                self.looks.append(self._open[event.person])
            elif event.kind is EventKind.LOOK_ENDED and (look := self._open.pop(event.person, None)):
                look.length = event.time - look.start

    def finish(self) -> None:
        """A look that has had no end lasts to that of the recording."""
        if math.isfinite(self.time):
            self._end_frame(self.time + self._usual_period())
        for look in self._open.values():
            look.length = self.duration - look.start
        self._cell, self._open = None, {}

    def _usual_period(self) -> float:
        return median_low(self._intervals) if self._intervals else 0.0

    def _is_gap(self, interval: float) -> bool:
        if not self._intervals:
            return interval > LONGEST_FIRST_PERIOD
        return interval > max(SHORTEST_GAP, PERIODS_IN_A_GAP * self._usual_period())

    def _end_frame(self, end: float) -> None:
        self.duration = end
        if self._cell:
            self.table_time[self._cell] += end - self.time

    def by_target(self) -> dict[tuple[int, str], list[Look]]:
        groups = defaultdict(list)
        for look in self.looks:
            groups[look.person, look.target].append(look)
        return dict(sorted(groups.items()))
