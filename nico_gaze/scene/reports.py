"""What a source of objects says: a lab's own program on `gaze/objects`, or its detector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nico_gaze.defaults import Camera, as_name
from nico_gaze.geometry.arrays import Vector

Triple = tuple[float, float, float]

# Classes of COCO, VOC, Open Images and PeopleNet that a camera at a table sees, but that are no objects on it.
PEOPLE = {"person", "people", "man", "woman", "boy", "girl", "body", "face", "head", "hair", "arm", "hand", "clothing"}
FURNITURE = {"diningtable", "table", "desk", "chair", "stool", "bench", "couch", "sofa", "bed", "cabinet", "shelf"}
CLASSLESS = "object"  # a pose estimator of one object gives neither id nor class


@dataclass(frozen=True)
class Change:
    id: str
    position: Triple | Vector = (0.0, 0.0, 0.0)  # of its centre
    size: Triple = (0.0, 0.0, 0.0)  # all zero is the default size
    remove: bool = False
    orientation: tuple[float, float, float, float] | None = None  # in the report's frame; None is the workspace's
    box: tuple[float, float, float, float] | None = None  # instead of a place: left, top, right and bottom pixel
    is_kind: bool = False  # whether `id` names a kind of thing, of which there may be several
    confidence: float = 1.0


@dataclass(frozen=True)
class Report:
    changes: Sequence[Change]
    stamp: float = 0.0  # when they were seen; 0 is now
    frame_id: str = ""  # empty is the workspace's
    lifetime: float = 0.0  # seconds; 0 is `object_lifetime`, and below 0 is for ever


def report_of(message: Any) -> Report:
    """From a `TableObjectArray`, a `Detection2DArray` or a `Detection3DArray`, live or in a bag."""
    stamp, frame_id = message.header.stamp.sec + message.header.stamp.nanosec / 1e9, message.header.frame_id
    if hasattr(message, "detections"):
        changes = [change for change in map(_detected, message.detections) if change]
        has_boxes = any(change.box for change in changes)
        return Report(changes, stamp, frame_id or (Camera.LEFT.frame_id if has_boxes else ""))
    changes = [
        Change(as_name(thing.id), _triple(thing.position), _triple(thing.size), thing.remove)
        for thing in message.objects
    ]
    return Report(changes, stamp, frame_id, message.lifetime)


def _detected(detection: Any) -> Change | None:
    kind, score = _likeliest(detection)
    if re.sub(r"^human|[ _-]", "", kind.lower()) in PEOPLE | FURNITURE:
        return None
    is_kind = not detection.id or (detection.id.isdigit() and bool(kind))  # a tracker's number says less than a class
    id = (kind or CLASSLESS) if is_kind else detection.id
    confidence = min(score, 1.0) if score else 1.0  # a detector without scores leaves them at 0
    change, box = Change(as_name(id), is_kind=is_kind, confidence=confidence), detection.bbox
    if hasattr(box, "size_x"):
        x, y, across, down = box.center.position.x, box.center.position.y, box.size_x / 2, box.size_y / 2
        return replace(change, box=(x - across, y - down, x + across, y + down))
    turn = box.center.orientation
    orientation = (turn.x, turn.y, turn.z, turn.w) if any((turn.x, turn.y, turn.z, turn.w)) else None
    return replace(change, position=_triple(box.center.position), size=_triple(box.size), orientation=orientation)


def _likeliest(detection: Any) -> tuple[str, float]:
    """Its class and score."""
    guesses = [(result.hypothesis.class_id, result.hypothesis.score) for result in detection.results]
    return max(guesses, key=lambda guess: guess[1], default=("", 0.0))


def _triple(vector: Any) -> Triple:
    return vector.x, vector.y, vector.z
