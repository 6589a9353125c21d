"""The head pose stage. By default it fits the average face to the landmarks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Angles, RotationMatrix
from nico_gaze.geometry.pose import Pose, fit_similarity
from nico_gaze.perception.faces.face import CameraFaces, Face
from nico_gaze.perception.faces.shape import average_face

FACING_THE_CAMERA = np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # the head frame in an optical frame
AFLW_SIGNS = np.array([-1, 1, 1])

HeadEstimator = Callable[[Face], Pose]


@dataclass(frozen=True)
class CameraHeads:
    seen: CameraFaces
    heads: tuple[Pose, ...]  # for each face, the head frame in the camera's


def fit_head(face: Face) -> Pose:
    """The distance assumes a face of average size."""
    shape = average_face()
    rotation, scale, shift = fit_similarity(shape.points, face.points, shape.weights)
    return Pose(rotation, shift / scale)


def aflw_angles(rotation: RotationMatrix) -> Angles:
    """Pitch, yaw and roll in degrees as AFLW2000 has them: positive up, toward image left, and clockwise."""
    return Rotation.from_matrix(rotation @ FACING_THE_CAMERA.T).as_euler("XYZ", degrees=True) * AFLW_SIGNS


def from_aflw_angles(angles: ArrayLike) -> RotationMatrix:
    return Rotation.from_euler("XYZ", np.asarray(angles) * AFLW_SIGNS, degrees=True).as_matrix() @ FACING_THE_CAMERA
