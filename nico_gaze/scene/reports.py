"""What a source of objects says: a lab's own program on `gaze/objects`, or the tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nico_gaze.geometry.arrays import Vector

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Change:
    id: str
    position: Triple | Vector = (0.0, 0.0, 0.0)  # of its centre
    size: Triple = (0.0, 0.0, 0.0)  # all zero is the default size
    remove: bool = False


@dataclass(frozen=True)
class Report:
    changes: Sequence[Change]
    stamp: float = 0.0  # when they were seen; 0 is now
    frame_id: str = ""  # empty is the workspace's
    lifetime: float = 0.0  # seconds; 0 is `object_lifetime`, and below 0 is for ever


def report_of(message: Any) -> Report:
    """From a `TableObjectArray`, live or in a bag."""
    changes = [
        Change(thing.id, _triple(thing.position), _triple(thing.size), thing.remove) for thing in message.objects
    ]
    stamp = message.header.stamp
    return Report(changes, stamp.sec + stamp.nanosec / 1e9, message.header.frame_id, message.lifetime)


def _triple(vector: Any) -> Triple:
    return vector.x, vector.y, vector.z
