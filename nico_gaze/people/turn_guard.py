"""Notices that the neck has begun to turn, before its next reading says so."""

import math
from collections import deque

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.perception.head.pose import CameraHeads

SWEEP = math.radians(3.5)  # of every face across the image; a seated person makes less between two readings
LONGEST = 64  # frames


class TurnGuard:
    """Joints at 4 Hz leave a quarter of a second in which a neck that was at rest is wrongly believed to be."""

    def __init__(self) -> None:
        self._bearings: deque[tuple[float, dict[tuple[Camera, int], Vector]]] = deque(maxlen=LONGEST)

    def has_turned(self, view: CameraHeads, pose_age: float, time: float) -> bool:
        seen = view.seen
        now = {(seen.camera, face.id): unit(head.position) for face, head in zip(seen.faces, view.heads, strict=True)}
        self._bearings.append((time, now))
        while time - self._bearings[0][0] > pose_age:
            self._bearings.popleft()
        then = self._bearings[0][1]
        sweeps = [math.dist(now[face], then[face]) for face in now if face in then]
        return bool(sweeps) and min(sweeps) > SWEEP
