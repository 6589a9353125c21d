"""What the fingers do."""

import numpy as np
from scipy.special import expit

from nico_gaze.geometry.arrays import Vectors
from nico_gaze.perception.hands.joints import KNUCKLES, TIPS, WRIST

# A finger's extension is the distance from the wrist to its tip, over that to its knuckle: 1.9 straight, 0.9 in a fist.
STRAIGHT, AHEAD, SOFTNESS = 1.45, 0.38, 0.05


def index_is_out(joints: Vectors) -> float:
    """From 0 to 1: whether it is straight, and well ahead of the ring and little finger. The middle one may join it."""
    reaches = np.linalg.norm(joints - joints[WRIST], axis=1)
    index, _, ring, little = reaches[TIPS[1:]] / reaches[KNUCKLES]
    return float(expit(min(index - STRAIGHT, index - max(ring, little) - AHEAD) / SOFTNESS))
