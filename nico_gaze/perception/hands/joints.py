"""A hand's 21 joints, in the order of Google's model."""

import math
from itertools import pairwise

import numpy as np

from nico_gaze.geometry.arrays import Vectors

JOINTS = 21
WRIST = 0
THUMB, INDEX, MIDDLE, RING, LITTLE = FINGERS = [list(range(base, base + 4)) for base in range(1, JOINTS, 4)]
KNUCKLES = [finger[0] for finger in FINGERS[1:]]
TIPS = [finger[-1] for finger in FINGERS]
PALM = [WRIST, *KNUCKLES]
BONES = [
    *(bone for finger in FINGERS for bone in pairwise(finger)),
    *pairwise([THUMB[0], WRIST, *KNUCKLES, WRIST]),
]


def palm_size(joints: Vectors) -> float:
    """From the wrist to each knuckle, and across the knuckles, summed. Bending the fingers does not change it."""
    knuckles = joints[KNUCKLES]
    return float(np.linalg.norm(knuckles - joints[WRIST], axis=1).sum()) + math.dist(knuckles[0], knuckles[-1])
