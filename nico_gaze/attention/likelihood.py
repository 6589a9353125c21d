"""How likely each target is, given a gaze ray and its uncertainty."""

import numpy as np

from nico_gaze.geometry.arrays import Angles, Matrix, Numbers, Vectors
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.scene.targets import Targets

TAIL = 8.0  # degrees of freedom of the Student distribution of gaze errors
# Before the ray is known, a steradian of nothing is as likely as this many objects.
NOTHING_DENSITY = 0.6


def _angles_from_ray(in_ray_frame: Vectors) -> Angles:
    """For each point, its angle from the ray, as a vector toward it across the ray."""
    across, along = in_ray_frame[:, :2], in_ray_frame[:, 2]
    off_axis = np.hypot(across[:, 0], across[:, 1]) + 1e-12
    return across * (np.arctan2(off_axis, along) / off_axis)[:, None]


def _student_density(misses: Angles, covariances: Matrix) -> Numbers:
    """In two dimensions, written out because NumPy's general solver is slow on many small matrices."""
    x, y = misses.T
    xx, xy, _, yy = covariances.reshape(-1, 4).T
    determinant = xx * yy - xy * xy
    squared_distance = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
    return (
        (1 + squared_distance / (TAIL - 2)) ** (-TAIL / 2 - 1) * (TAIL / (TAIL - 2) / 2 / np.pi) / np.sqrt(determinant)
    )


def target_probabilities(gaze: PersonGaze, targets: Targets, nothing_density: float = NOTHING_DENSITY) -> Numbers:
    """One probability for each target, and a last one for looking at none of them.

    A target is judged by its angle from the ray, against the spread that the gaze's sigmas, the target's
    own size and the doubt about the eyes' position give together.
    """
    axes = gaze.ray_frame
    in_ray_frame = (targets.positions - gaze.origin) @ axes
    squared_ranges = np.einsum("ij,ij->i", in_ray_frame, in_ray_frame) + 1e-6

    across = axes[:, :2]
    in_metres = across.T @ (targets.spreads + gaze.origin_covariance) @ across
    in_radians = in_metres / squared_ranges[:, None, None] + [[gaze.sigma_yaw**2, 0], [0, gaze.sigma_pitch**2]]

    odds = np.append(_student_density(_angles_from_ray(in_ray_frame), in_radians), nothing_density)
    return odds / odds.sum()
