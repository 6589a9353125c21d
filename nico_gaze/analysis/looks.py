"""The looks in a recording: who looked at what, from when, for how long."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from nico_gaze.analysis.gestures import GestureLog
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.result import Result
from nico_gaze.defaults import as_name
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.media.saved_results import SavedFrame, Triple

# A frame lasts until the next one, unless that is a gap: longer than this many seconds, and this many usual periods.
SHORTEST_GAP, PERIODS_IN_A_GAP = 0.25, 3
LONGEST_FIRST_PERIOD = 1.0  # seconds
RECENT = 9  # intervals between frames, whose median is the usual period
CELL = 0.01  # metres

Point = Numbers | Triple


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


@dataclass
class SharedLook:
    """The time in which a person and the robot look at one target."""

    person: int
    target: str
    start: float
    end: float
    leader: str  # who looked first: `robot` or `person`
    latency: float  # seconds until the other followed

    def cut_to(self, start: float, end: float) -> "SharedLook":
        """It ends before its start if it lies outside."""
        return replace(self, start=max(self.start, start), end=min(self.end, end))


class LookLog:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self.shared: list[SharedLook] = []
        self.gestures = GestureLog()
        self.table_time: dict[tuple[int, int], float] = defaultdict(float)  # seconds in each cell of the table
        self.places: dict[str, Sequence[float]] = {}  # where each object was last
        self.time = -math.inf  # of the newest frame
        self.duration = 0.0  # up to the end of the frame before the newest; after `finish`, of the last
        self._intervals: deque[float] = deque(maxlen=RECENT)
        self._open: dict[int, Look] = {}
        self._sharing: dict[int, SharedLook] = {}
        self._point: Point | None = None  # where the newest frame's gaze met the table
        self._objects: object = None

    def add(self, result: Result) -> None:
        """The time on the table is that of the primary person."""
        self.add_frame(result)
        self._point = result.primary.table_point if result.primary else None

    def add_table_time(self, point: Point | None, seconds: float) -> None:
        if point is not None:
            self.table_time[int(point[0] // CELL), int(point[1] // CELL)] += seconds

    def add_frame(self, result: Result | SavedFrame) -> None:
        """All but the time on the table."""
        if math.isfinite(self.time):
            interval = result.time - self.time
            self._end_frame(self.time + self._usual_period() if self._is_gap(interval) else result.time)
            self._intervals.append(interval)
        self.time = result.time
        self.note(result.events)
        objects = result.scene if isinstance(result, Result) else result.objects
        if objects is not self._objects:
            self._objects = objects
            self.places |= {as_name(thing.id): tuple(thing.position) for thing in result.objects or ()}

    def note(self, events: Sequence[Event]) -> None:
        self.gestures.note(events)
        for event in events:
            if event.kind is EventKind.LOOK_STARTED:
                self._open[event.person] = Look(event.person, as_name(event.target), event.time, 0.0)
                self.looks.append(self._open[event.person])
            elif event.kind is EventKind.LOOK_ENDED and (look := self._open.pop(event.person, None)):
                look.length = event.time - look.start
            elif event.kind is EventKind.SHARED_ATTENTION_STARTED:
                began = SharedLook(
                    event.person, as_name(event.target), event.time, math.inf, event.leader, event.latency
                )
                self._sharing[event.person] = began
                self.shared.append(began)
            elif event.kind is EventKind.SHARED_ATTENTION_ENDED and (shared := self._sharing.pop(event.person, None)):
                shared.end = event.time

    def finish(self) -> None:
        """A look that has had no end lasts to that of the recording."""
        if math.isfinite(self.time):
            self._end_frame(self.time + self._usual_period())
        for look in self._open.values():
            look.length = self.duration - look.start
        for shared in self.shared:
            shared.end = min(shared.end, self.duration)
        self.gestures.finish(self.duration)
        self._point, self._open, self._sharing = None, {}, {}

    def _usual_period(self) -> float:
        return median_low(self._intervals) if self._intervals else 0.0

    def _is_gap(self, interval: float) -> bool:
        if not self._intervals:
            return interval > LONGEST_FIRST_PERIOD
        return interval > SHORTEST_GAP and interval > PERIODS_IN_A_GAP * self._usual_period()

    def _end_frame(self, end: float) -> None:
        self.duration = end
        self.add_table_time(self._point, end - self.time)

    def by_target(self) -> dict[tuple[int, str], list[Look]]:
        groups = defaultdict(list)
        for look in self.looks:
            groups[look.person, look.target].append(look)
        return dict(sorted(groups.items()))
