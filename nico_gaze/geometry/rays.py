"""Where rays meet each other and the table's plane."""

import math

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Vector, Vectors


def triangulate(
    origin_a: Vector, rays_a: Vectors, origin_b: Vector, rays_b: Vectors
) -> tuple[Numbers, Numbers, Numbers]:
    """How far along each pair of unit rays they pass closest, and how wide the gap is there.

    A length is negative where the rays diverge.
    """
    baseline = origin_b - origin_a
    cosine, along_a, along_b = (rays_a * rays_b).sum(-1), rays_a @ baseline, rays_b @ baseline
    sine_squared = np.maximum(1 - cosine**2, 1e-12)
    length_a = (along_a - cosine * along_b) / sine_squared
    length_b = (cosine * along_a - along_b) / sine_squared
    gap = rays_a * length_a[..., None] - rays_b * length_b[..., None] - baseline
    return length_a, length_b, np.linalg.norm(gap, axis=-1)


def meet_plane(origin: Vector, direction: Vector) -> Vector | None:
    """Where a ray from above comes down on z = 0, if it does."""
    if origin[2] <= 0 or direction[2] >= 0:
        return None
    point = origin - direction * (origin[2] / direction[2])
    point[2] = 0.0
    return point


def miss_at_height(origin: Vector, direction: Vector, target: Vector) -> float:
    """How far from the target the ray crosses the target's height."""
    point = meet_plane(origin - target, direction)
    return math.inf if point is None else math.hypot(*point)
