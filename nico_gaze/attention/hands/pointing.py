"""How well a finger, or a hand's path, is aimed at each target.

A camera shows well how a line runs across its picture, and hardly how it tilts toward the lens.
"""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers, Vector
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.people.likelihood import angles_from_ray, student
from nico_gaze.scene.targets import Targets

NEARBY = 0.2  # metres; people bring their hand close to what they mean


@dataclass(frozen=True)
class Line:
    origin: Vector
    direction: Vector
    aim_sigma: float  # radians by which people miss
    across_sigma: float  # of the measurement across the picture, for a line that is not foreshortened
    tilt_sigma: float  # and toward the lens


def aim_odds(line: Line, ranges: Ranges, targets: Targets) -> Numbers:
    """For each target: the density of this line's direction, times how likely a hand is to be this far from it."""
    sight = unit(line.origin - ranges.viewpoint)
    axes = optical_frame(line.direction, sight)  # x runs across the picture, and y is the tilt
    sine = math.sqrt(max(1 - float(sight @ line.direction) ** 2, 1e-6))
    across_sigma = min(line.across_sigma / sine, line.tilt_sigma)
    noise = np.diag([across_sigma**2, line.tilt_sigma**2]) + line.aim_sigma**2 * np.eye(2)

    offsets = (targets.positions[:, None] - ranges.of_point(line.origin)) @ axes  # for each target and range
    distances = np.linalg.norm(offsets, axis=2) + 1e-3
    misses = angles_from_ray(offsets.reshape(-1, 3)).T.reshape(2, *distances.shape)
    spreads = axes[:, :2].T @ targets.spreads @ axes[:, :2]
    covariances = spreads.transpose(1, 2, 0)[..., None] / distances**2 + noise[..., None, None]
    densities = student(misses, covariances)[0]
    return densities / (1 + (distances / NEARBY) ** 2) @ ranges.weights
