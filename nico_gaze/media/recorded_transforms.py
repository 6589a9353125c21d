"""A bag's TF, read without ROS."""

import bisect
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.pose import IDENTITY, Pose

HISTORY = 10.0  # seconds


def _between(earlier: Pose, later: Pose, share: float) -> Pose:
    turn = Rotation.from_matrix(earlier.rotation.T @ later.rotation).as_rotvec()
    rotation = earlier.rotation @ Rotation.from_rotvec(share * turn).as_matrix()
    return Pose(rotation, earlier.position + share * (later.position - earlier.position))


def _pose_of(transform: Any) -> Pose:
    shift, turn = transform.translation, transform.rotation
    return Pose.from_quaternion([shift.x, shift.y, shift.z], [turn.x, turn.y, turn.z, turn.w])


class _Link:
    """A frame's poses in its parent. They stay messages until they are asked for, which most never are."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self._static = parent, static
        self._stamps: list[float] = []
        self._transforms: list[Any] = []

    def add(self, stamp: float, transform: Any) -> None:
        """The pose that came last is the newest, also if its clock has been set back."""
        place = 0 if self._static else bisect.bisect_left(self._stamps, stamp)
        self._stamps[place:], self._transforms[place:] = [stamp], [transform]
        stale = bisect.bisect(self._stamps, stamp - HISTORY)
        del self._stamps[:stale], self._transforms[:stale]

    def at(self, stamp: float, max_age: float) -> Pose | None:
        after = bisect.bisect(self._stamps, stamp)
        if 0 < after < len(self._stamps):
            earlier, later = self._stamps[after - 1 : after + 1]
            poses = map(_pose_of, self._transforms[after - 1 : after + 1])
            return _between(next(poses), next(poses), (stamp - earlier) / (later - earlier))
        if self._static or abs(stamp - self._stamps[-1]) <= max_age:
            return _pose_of(self._transforms[-1])
        return None


class RecordedTransforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, message: Any, static: bool) -> None:
        """From a `TFMessage`."""
        for entry in message.transforms:
            turn, stamp = entry.transform.rotation, entry.header.stamp
            if not np.linalg.norm([turn.x, turn.y, turn.z, turn.w]) > 0.5:
                continue
            parent, child = entry.header.frame_id.lstrip("/"), entry.child_frame_id.lstrip("/")
            if child not in self._links or self._links[child].parent != parent:
                self._links[child] = _Link(parent, static)
            self._links[child].add(stamp.sec + stamp.nanosec / 1e9, entry.transform)

    def lookup(self, parent: str, child: str, stamp: float, max_age: float) -> Pose | None:
        above_parent = self._ancestors(parent, stamp, max_age)
        for frame_id, pose in self._ancestors(child, stamp, max_age).items():
            if frame_id in above_parent:
                return above_parent[frame_id].inverse() @ pose
        return None

    def _ancestors(self, frame_id: str, stamp: float, max_age: float) -> dict[str, Pose]:
        """The frame's pose in each frame above it, nearest first, as far as the links are known."""
        frame_id, pose = frame_id.lstrip("/"), IDENTITY
        poses = {frame_id: pose}
        while frame_id in self._links:
            link = self._links[frame_id]
            step = link.at(stamp, max_age)
            if step is None or link.parent in poses:
                break
            frame_id, pose = link.parent, step @ pose
            poses[frame_id] = pose
        return poses
