"""Whether fingertips are on an object, or merely in line with it."""

import math

import numpy as np
from scipy.special import expit

from nico_gaze.attention.hands.path import Path
from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers, Vectors
from nico_gaze.perception.hands.joints import TIPS
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.targets import Target, Targets

GAP_SIGMA = 0.012  # metres: the fingertips' own error
ROUNDED = 0.008  # metres by which most things fall short of their box
LYING = 0.05  # metres; a palm that is lower rests on the table, whatever lies at its fingers
FARTHEST = 0.4  # metres from the hand, beyond which an object is not weighed
# The odds of touching, against hovering in line: for a hand that has reached out, and for any other.
AFTER_REACHING, OTHERWISE = 6.0, 0.7


def touched(hand: Hand, is_pointing: bool, path: Path, ranges: Ranges, targets: Targets) -> Numbers:
    """One probability for each target. A finger that points is often close to its object without touching it."""
    tips = [hand.fingertip] if is_pointing else [hand.grip, *hand.joints[TIPS[:3]]]
    points = np.stack([ranges.of_point(tip) for tip in tips])
    reaches = FARTHEST + 4 * np.sqrt(np.einsum("nii->n", targets.spreads))
    is_near = targets.are_things & (np.linalg.norm(targets.positions - hand.position, axis=1) < reaches)
    is_raised = expit((ranges.of_point(hand.position)[:, 2] - LYING) / 0.005)
    shares = np.zeros(len(targets.each))
    for index in np.flatnonzero(is_near):
        shares[index] = _contact(points, targets.each[index]) @ (ranges.weights * is_raised)
    odds = shares * (AFTER_REACHING if path.went_forward and not is_pointing else OTHERWISE)
    return odds / (odds.sum() + 1 - 0.9 * shares.max())


def _contact(points: Vectors, thing: Target) -> Numbers:
    """For each range, from 0 to 1. It is less for a thing whose own place is unsure."""
    halves = (np.divide(thing.size, 2) - ROUNDED).clip(0)
    outside = np.abs((points - thing.position) @ thing.pose.rotation) - halves
    gaps = np.linalg.norm(outside.clip(0), axis=2).min(0)
    sigma = math.hypot(GAP_SIGMA, thing.doubt)
    return np.exp(-((gaps / sigma) ** 2) / 2) * GAP_SIGMA / sigma
