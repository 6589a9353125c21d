"""How likely each target is, given a gaze ray and its uncertainty."""

import numpy as np

from nico_gaze.geometry.directions import Array
from nico_gaze.perception.people import PersonGaze

TAIL = 8.0  # degrees of freedom of the Student distribution of gaze errors
# Before the ray is known, a steradian of nothing is as likely as this many objects.
NOTHING_DENSITY = 0.6


def target_probabilities(gaze: PersonGaze, centres: Array, sizes: Array) -> Array:
    """One probability for each box, and a last one for looking at none of them.

    A box is judged by its angle from the ray, against the spread that the gaze's sigmas, the box's
    own size and the doubt about the eyes' position give together.
    """
    axes = gaze.ray_frame
    across = axes[:, :2]
    x, y, z = ((centres - gaze.origin) @ axes).T
    off_axis = np.hypot(x, y) + 1e-12
    to_angle = np.arctan2(off_axis, z) / off_axis
    x, y = x * to_angle, y * to_angle

    products = across[:, [0, 0, 1]] * across[:, [0, 1, 1]]
    origin_spread = (across.T @ gaze.origin_covariance @ across)[[0, 0, 1], [0, 1, 1]]
    xx, xy, yy = ((sizes / 4) ** 2 @ products + origin_spread).T / (off_axis**2 + z**2 + 1e-6)
    xx, yy = xx + gaze.sigma_yaw**2, yy + gaze.sigma_pitch**2
    determinant = xx * yy - xy * xy
    distance = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
    density = (1 + distance / TAIL) ** (-TAIL / 2 - 1) / (2 * np.pi * np.sqrt(determinant))
    odds = np.append(density, NOTHING_DENSITY)
    return odds / odds.sum()
