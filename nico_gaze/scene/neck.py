"""NICO's neck: from two joint angles to the cameras' poses."""

import bisect
import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.pose import Pose

STILL = math.radians(0.3)  # between two readings of a joint at rest: a few steps of its encoder
MAX_DRIFT = math.radians(1.5)  # that a turning joint may have made between a reading and an image
HELD_PERIODS, LONGEST_HOLD = 2.5, 1.0  # for how many of its periods, and seconds, a joint at rest is believed

Reading = tuple[float, float]  # stamp and angle


@dataclass(frozen=True)
class Neck:
    joints: tuple[str, str]  # the names of the yaw and the pitch joint
    signs: tuple[float, float]  # +1 where a positive angle turns left, or looks down
    base: Pose  # the yaw joint in the workspace's frame
    pitch_origin: Vector  # the pitch joint in the yaw joint's frame
    cameras: Mapping[Camera, Pose]  # the optical frames in the pitch joint's frame

    def camera_poses(self, angles: Angles) -> dict[Camera, Pose]:
        yaw, pitch = angles * self.signs
        c, s = math.cos(yaw), math.sin(yaw)
        turned = Pose(np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]), np.zeros(3))
        c, s = math.cos(pitch), math.sin(pitch)
        head = self.base @ turned @ Pose(np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]), self.pitch_origin)
        return {name: head @ camera for name, camera in self.cameras.items()}


def _angle_at(stamp: float, readings: list[Reading], max_age: float) -> float | None:
    if not readings:
        return None
    after = bisect.bisect(readings, (stamp,))
    first = max(min(after - 1, len(readings) - 2), 0)
    stamps, angles = zip(*readings[first : first + 2], strict=True)  # the two around the image, or the nearest two
    age = min(abs(stamp - read) for read in stamps)
    period, turn = stamps[-1] - stamps[0], abs(angles[-1] - angles[0])
    if turn <= STILL:
        known = age <= max(max_age, min(HELD_PERIODS * period, LONGEST_HOLD))
    elif stamps[0] <= stamp <= stamps[-1] and period <= max_age:
        known = True
    else:
        known = age <= max_age and turn * age <= MAX_DRIFT * period
    return float(np.interp(stamp, stamps, angles)) if known else None


class NeckHistory:
    """Recent joint angles, read back at an image's stamp. One thread may add while another reads."""

    LENGTH = 5.0  # seconds

    def __init__(self, neck: Neck) -> None:
        self.neck = neck
        self._readings: dict[str, list[Reading]] = {name: [] for name in neck.joints}
        self._lock = threading.Lock()

    def add(self, stamp: float, positions: Mapping[str, float]) -> None:
        with self._lock:
            for name, readings in self._readings.items():
                # NaN fails this too. NICO's neck turns 90° at most, so more is degrees or a fault.
                if not abs(positions.get(name, math.nan)) <= math.pi:
                    continue
                # The reading that came last is the newest, also if the neck's clock has been set back.
                readings[bisect.bisect(readings, (stamp,)) :] = [(stamp, positions[name])]
                del readings[: bisect.bisect(readings, (stamp - self.LENGTH,))]

    def camera_poses(self, stamp: float, max_age: float) -> dict[Camera, Pose]:
        angles = self.angles(stamp, max_age)
        return {} if angles is None else self.neck.camera_poses(angles)

    def nearest(self, stamps: Sequence[float]) -> float:
        """Of one image's stamps by several clocks, the neck's own is that nearest to its newest reading."""
        newest = self._newest(stamps[0])
        return min(stamps, key=lambda stamp: abs(stamp - newest))

    def _newest(self, default: float) -> float:
        with self._lock:
            return min((readings[-1][0] for readings in self._readings.values() if readings), default=default)

    def angles(self, stamp: float, max_age: float) -> Angles | None:
        """None while the neck turns between readings that are far apart, or once the readings have stopped."""
        with self._lock:
            angles = [_angle_at(stamp, readings, max_age) for readings in self._readings.values()]
        return None if None in angles else np.array(angles)
