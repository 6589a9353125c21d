"""The start and the end of each look."""

from dataclasses import dataclass

from nico_gaze.defaults import Word


class EventKind(Word):
    LOOK_STARTED = "look_started"
    LOOK_ENDED = "look_ended"


@dataclass(frozen=True)
class Event:
    kind: EventKind
    person: int
    target: str
    stamp: float  # when it happened, which is a little before it is known
