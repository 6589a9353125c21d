"""Rigid poses."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Numbers, RotationMatrix, Vector, Vectors


@dataclass(frozen=True)
class Pose:
    """Where a frame is in its parent."""

    rotation: RotationMatrix
    position: Vector

    @classmethod
    def from_quaternion(cls, position: ArrayLike, xyzw: ArrayLike) -> "Pose":
        return cls(Rotation.from_quat(xyzw).as_matrix(), np.array(position, float))

    @property
    def quaternion(self) -> Numbers:
        return Rotation.from_matrix(self.rotation).as_quat()

    def apply(self, points: Vectors) -> Vectors:
        return points @ self.rotation.T + self.position

    def inverse(self) -> "Pose":
        return Pose(self.rotation.T, -self.position @ self.rotation)

    def __matmul__(self, child: "Pose") -> "Pose":
        return Pose(self.rotation @ child.rotation, self.apply(child.position))


IDENTITY = Pose(np.eye(3), np.zeros(3))


def angle_of(rotation: RotationMatrix) -> float:
    """How far it turns, in radians."""
    return math.acos(min(max((float(rotation.trace()) - 1) / 2, -1), 1))


def apart(a: Pose, b: Pose) -> tuple[float, float]:
    """Metres and radians."""
    return math.dist(a.position, b.position), angle_of(a.rotation.T @ b.rotation)


def fit_similarity(model: Vectors, seen: Vectors, weights: Numbers) -> tuple[RotationMatrix, float, Vector]:
    """The rotation, scale and shift that best take `model` onto `seen`. Weights sum to one."""
    model_mean, seen_mean = weights @ model, weights @ seen
    weighted = (model - model_mean) * weights[:, None]
    u, spread, vt = np.linalg.svd(seen.T @ weighted)
    if np.linalg.det(u @ vt) < 0:
        u[:, 2], spread[2] = -u[:, 2], -spread[2]
    rotation, scale = u @ vt, float(spread.sum() / np.vdot(weighted, model))
    return rotation, scale, seen_mean - scale * rotation @ model_mean
