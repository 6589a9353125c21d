"""The gestures in a recording: whose hand did what to which object, from when to when."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from nico_gaze.attention.events import Event
from nico_gaze.defaults import as_name
from nico_gaze.scene.hands import Gesture

KINDS = tuple(gesture.value for gesture in Gesture if gesture is not Gesture.RESTING)


@dataclass
class TimedGesture:
    person: int  # 0 if the hand's owner is not known
    hand: int
    kind: str
    target: str
    start: float  # seconds from the first frame
    end: float = math.inf

    def cut_to(self, start: float, end: float) -> "TimedGesture":
        """It ends before its start if it lies outside."""
        return replace(self, start=max(self.start, start), end=min(self.end, end))


class GestureLog:
    def __init__(self) -> None:
        self.all: list[TimedGesture] = []
        self._open: dict[tuple[int, str], TimedGesture] = {}  # by hand and kind

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            kind, _, edge = event.kind.value.rpartition("_")
            if kind in KINDS and edge == "started":
                gesture = TimedGesture(event.person, event.hand, kind, as_name(event.target), event.time)
                self._open[event.hand, kind] = gesture
                self.all.append(gesture)
            elif ended := self._open.pop((event.hand, kind), None):
                ended.end = event.time

    def finish(self, end: float) -> None:
        """A gesture that has had no end lasts to that of the recording."""
        for gesture in self.all:
            gesture.end = min(gesture.end, end)
        self.all.sort(key=lambda gesture: gesture.start)
        self._open = {}
