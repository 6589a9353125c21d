"""How far away a hand is: by its size in one camera, or measured by two."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.rays import triangulate
from nico_gaze.perception.hands.fit import HandFit, fit_hand, view_of_joints
from nico_gaze.perception.hands.models import VIEW_SIZE, HandLandmarks
from nico_gaze.perception.hands.tracker import KEPT
from nico_gaze.scene.workspace import Table

SIZE_SIGMA = 0.15  # of the distance: hands differ, and the model misjudges a palm that is seen aslant
DISPARITY_SIGMA = 0.012  # of the view's width
WIDEST_GAP = 0.06  # of the view's width, between two cameras' rays to one joint
SIZES = (0.5, 1.45)  # over an average adult's
TRIANGULATED = 0.5  # the weight of a joint's own triangulation, against the model's shape


@dataclass(frozen=True)
class Measured:
    joints: Vectors  # in the first camera's frame
    range_sigma: float
    in_stereo: bool


def _range(joints: Vectors) -> float:
    return float(np.linalg.norm(joints.mean(0)))


def by_size(fit: HandFit, camera: Pose, table: Table | None) -> Measured:
    """A hand that would lie under the table is smaller than the average, and lies on it."""
    joints, placed = fit.joints, camera.apply(fit.joints)
    height, lowest = camera.position[2], placed[:, 2].min()
    if table and lowest < 0 < height:
        raised = joints * height / (height - lowest)
        joints = raised if table.holds(camera.apply(raised.mean(0)), 0) else joints
    return Measured(joints, SIZE_SIGMA * _range(joints), in_stereo=False)


def in_stereo(model: HandLandmarks, fit: HandFit, camera: Pose, other: Shot, other_camera: Pose) -> Measured | None:
    """None if the other camera does not show the same hand at the same moment."""
    relative = camera.inverse() @ other_camera
    guess = view_of_joints(relative.inverse().apply(fit.joints))
    second = fit_hand(model, other.image, other.lens, guess, passes=2)
    rays, sized = unit(fit.joints), np.linalg.norm(fit.joints, axis=1)
    distances, _, gaps = triangulate(np.zeros(3), rays, relative.position, unit(second.joints) @ relative.rotation.T)
    size, width = float(np.median(distances / sized)), VIEW_SIZE / fit.view.focal
    distance = size * _range(fit.joints)
    if second.score < KEPT or not SIZES[0] < size < SIZES[1] or np.median(gaps) > WIDEST_GAP * width * distance:
        return None
    corrections = np.clip(distances - size * sized, -0.1 * distance, 0.1 * distance)
    joints = rays * (size * sized + TRIANGULATED * corrections)[:, None]
    sigma = DISPARITY_SIGMA * width * distance**2 / math.hypot(*relative.position)
    return Measured(joints, min(sigma, SIZE_SIGMA * distance), in_stereo=True)
