"""What a finger points at.

A camera shows well how the finger runs across its picture, and hardly how it tilts toward the lens.
"""

import math

import numpy as np

from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.people.likelihood import angles_from_ray, student
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.perception.hands.joints import INDEX
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.targets import Targets

AIM_SIGMA = math.radians(8)  # by which people miss
ACROSS_SIGMA = math.radians(3)  # of the measurement, for a finger that is not foreshortened
TILT_SIGMA = math.radians(18)
# People bring their hand near to what they mean, and many nearly touch it. Those share few places, so each is likelier.
NEARBY, CLOSE = 0.3, 0.03  # metres
ALMOST_TOUCHING = 15.0
ELSEWHERE = 0.15  # the density of pointing at something that is neither listed nor seen


def pointed_at(hand: Hand, ranges: Ranges, around: Surroundings) -> Numbers:
    """One probability for each target. The rest is for none of them."""
    odds = (_aim(hand, ranges, around.targets) * _closeness(hand, ranges, around.targets)) @ ranges.weights
    return odds / (odds.sum() + ELSEWHERE * math.sqrt(around.clutter))


def _aim(hand: Hand, ranges: Ranges, targets: Targets) -> Numbers:
    """For each target and range, the density of the finger's direction."""
    origin, direction = hand.joints[INDEX[1]], hand.direction
    sight = unit(origin - hand.viewpoint)
    axes = optical_frame(direction, sight)  # x runs across the picture, and y is the tilt
    sine = math.sqrt(max(1 - float(sight @ direction) ** 2, 1e-6))
    noise = np.diag([min(ACROSS_SIGMA / sine, TILT_SIGMA) ** 2, TILT_SIGMA**2]) + AIM_SIGMA**2 * np.eye(2)

    offsets = (targets.positions[:, None] - ranges.of_point(origin)) @ axes
    distances = np.linalg.norm(offsets, axis=2) + 1e-3
    misses = angles_from_ray(offsets.reshape(-1, 3)).T.reshape(2, *distances.shape)
    spreads = axes[:, :2].T @ targets.spreads @ axes[:, :2]
    covariances = spreads.transpose(1, 2, 0)[..., None] / distances**2 + noise[..., None, None]
    return student(misses, covariances)[0]


def _closeness(hand: Hand, ranges: Ranges, targets: Targets) -> Numbers:
    """For each target and range, how likely a fingertip is to be this far from it."""
    distances = np.linalg.norm(targets.positions[:, None] - ranges.of_point(hand.fingertip), axis=2)
    radii = np.array([min(thing.size) / 2 for thing in targets.each])
    gaps = (distances - radii[:, None]).clip(0)
    return 1 / (1 + (gaps / NEARBY) ** 2) + ALMOST_TOUCHING * np.exp(-((gaps / CLOSE) ** 2) / 2)
