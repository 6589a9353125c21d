"""Whether fingertips are on an object, or merely in line with it."""

import math

import numpy as np

from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers, Vectors
from nico_gaze.scene.targets import Kind, Targets

GAP_SIGMA = 0.012  # metres: the fingertips' own error
ARM = 0.4  # metres from the fingertips, beyond which an object is not weighed


def contact_shares(tips: Vectors, ranges: Ranges, targets: Targets) -> Numbers:
    """For each target, the share of the hand's possible distances at which a fingertip is on it."""
    points = np.stack([ranges.of_point(tip) for tip in tips])
    shares = np.zeros(len(targets.each))
    reaches = ARM + 4 * np.sqrt(np.einsum("nii->n", targets.spreads))
    for index in np.flatnonzero(np.linalg.norm(targets.positions - tips[0], axis=1) < reaches):
        thing = targets.each[index]
        if thing.kind in (Kind.OBJECT, Kind.UNNAMED):
            outside = np.abs((points - thing.position) @ thing.pose.rotation) - np.divide(thing.size, 2)
            gaps = np.linalg.norm(outside.clip(0), axis=2).min(0)
            sigma = math.hypot(GAP_SIGMA, thing.doubt)
            shares[index] = np.exp(-((gaps / sigma) ** 2) / 2) @ ranges.weights * GAP_SIGMA / sigma
    return shares
