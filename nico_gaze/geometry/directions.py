"""Unit vectors, the angles that name them, and frames built around them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from nico_gaze.geometry.arrays import Angles, RotationMatrix, Vector, Vectors

DOWN_IN_IMAGE = np.array([0.0, 1.0, 0.0])


def unit(vectors: ArrayLike) -> Vectors:
    vectors = np.asarray(vectors, float)
    if vectors.ndim == 1:
        return vectors / math.sqrt(vectors @ vectors)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cross(a: Vectors, b: Vectors) -> Vector:
    """The cross product of two single vectors, ten times faster than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def angle_between(a: Vectors, b: Vectors) -> Angles:
    """Radians between unit vectors, broadcast over the leading axes."""
    return 2 * np.arcsin(np.minimum(np.linalg.norm(a - b, axis=-1) / 2, 1))


def direction_from_angles(angles: ArrayLike) -> Vectors:
    """(yaw, pitch) to a direction in an optical frame.

    Zero points back at the camera, +yaw is toward image right and +pitch is up.
    """
    angles = np.asarray(angles, float)
    if angles.ndim == 1:  # ten times faster
        yaw, pitch = angles.tolist()
        return np.array([math.sin(yaw) * math.cos(pitch), -math.sin(pitch), -math.cos(yaw) * math.cos(pitch)])
    yaw, pitch = angles[..., 0], angles[..., 1]
    return np.stack([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), -np.cos(yaw) * np.cos(pitch)], -1)


def angles_from_direction(direction: Vector) -> Angles:
    if direction.ndim == 1:
        x, y, z = direction.tolist()
        return np.array([math.atan2(x, -z), math.atan2(-y, math.hypot(x, z))])
    x, y, z = direction[..., 0], direction[..., 1], direction[..., 2]
    return np.stack([np.arctan2(x, -z), np.arctan2(-y, np.hypot(x, z))], -1)


def optical_frame(forward: Vector, down: Vector = DOWN_IN_IMAGE) -> RotationMatrix:
    """The rotation whose z column is `forward` and whose y column is as near `down` as can be."""
    forward = unit(forward)
    right = cross(down, forward)
    if right @ right < 1e-12:
        right = cross(np.roll(down, 1), forward)
    right = unit(right)
    return np.array([right, cross(forward, right), forward]).T
