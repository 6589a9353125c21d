"""What has started and not yet ended, so that a recording of part of a run has both ends of each event."""

from collections.abc import Iterable
from dataclasses import replace

from nico_gaze.attention.events import Event, EventKind

ENDS = {kind: EventKind(kind.replace("_started", "_ended")) for kind in EventKind if kind.endswith("_started")}
ENDS[EventKind.PERSON_ARRIVED] = EventKind.PERSON_LEFT


class Ongoing:
    def __init__(self) -> None:
        self._starts: dict[tuple[EventKind, int, int], Event] = {}  # by the kind of their end, their person and hand

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.kind in ENDS:
                self._starts[ENDS[event.kind], event.person, event.hand] = event
            else:
                self._starts.pop((event.kind, event.person, event.hand), None)

    @property
    def starts(self) -> list[Event]:
        return list(self._starts.values())

    def ends(self, time: float, stamp: float) -> list[Event]:
        return [
            replace(start, kind=ENDS[start.kind], time=time, stamp=stamp, leader="", latency=0.0)
            for start in reversed(self.starts)
        ]
