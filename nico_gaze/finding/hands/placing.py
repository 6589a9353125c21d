"""How far away a hand is: by its size in one camera, or measured by two."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.finding.hands.disparity import scale_by_disparity
from nico_gaze.geometry.arrays import Vectors
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import Table

SIZE_SIGMA = 0.17  # of the distance: hands differ, and the model misjudges a palm that is seen aslant
DISPARITY_SIGMA = 0.0025  # metres on the hand
UNDER_SKIN = 0.01  # metres, to a joint


@dataclass(frozen=True)
class Measured:
    joints: Vectors  # in the first camera's frame
    range_sigma: float
    in_stereo: bool


def _range(joints: Vectors) -> float:
    return float(np.linalg.norm(joints.mean(0)))


def by_size(joints: Vectors, camera: Pose, table: Table | None) -> Measured:
    """A hand that would lie under the table is smaller than the average, and lies on it."""
    height, lowest = camera.position[2], camera.apply(joints)[:, 2].min()
    if table and lowest < 0 < height:
        raised = joints * height / (height - lowest)
        joints = raised if table.holds(camera.apply(raised.mean(0)), 0) else joints
    return Measured(joints, SIZE_SIGMA * _range(joints), in_stereo=False)


def in_stereo(joints: Vectors, shot: Shot, camera: Pose, other: Shot, other_camera: Pose) -> Measured | None:
    relative = camera.inverse() @ other_camera
    scale = scale_by_disparity(joints, shot, other, relative)
    if scale is None:
        return None
    distance = scale * _range(joints) + UNDER_SKIN
    sigma = distance * min(DISPARITY_SIGMA / math.hypot(*relative.position), SIZE_SIGMA)
    return Measured(joints * distance / _range(joints), sigma, in_stereo=True)
