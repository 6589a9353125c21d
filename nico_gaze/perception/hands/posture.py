"""What the fingers do."""

import numpy as np
from scipy.special import expit

from nico_gaze.geometry.arrays import Vectors
from nico_gaze.perception.hands.joints import KNUCKLES, TIPS, WRIST

# A joint's reach is its distance from the wrist.
STRAIGHT = 1.45  # a tip's reach over its knuckle's; that is 1.8 in a flat hand, and 0.9 in a fist
AHEAD = 1.33  # the index tip's reach over those of the ring and the little finger
SOFTNESS = 0.04


def _reaches(joints: Vectors) -> Vectors:
    return np.linalg.norm(joints - joints[WRIST], axis=1)


def index_is_out(joints: Vectors) -> float:
    """From 0 to 1: whether it is straight, and well ahead of the ring and little finger. The middle one may join it."""
    reaches = _reaches(joints)
    index, _, ring, little = reaches[TIPS[1:]]
    return float(expit(min(index / reaches[KNUCKLES[0]] - STRAIGHT, index / max(ring, little) - AHEAD) / SOFTNESS))


def is_open(joints: Vectors) -> bool:
    reaches = _reaches(joints)
    return bool((reaches[TIPS[1:]] > STRAIGHT * reaches[KNUCKLES]).all())
