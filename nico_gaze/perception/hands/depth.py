"""Giving a hand its depth.

The model flattens a hand that faces the lens fingers first, which would make it seem small and so far away. Its depths
are therefore stretched until the palm and the index finger have a hand's proportions.
"""

from itertools import pairwise

import numpy as np

from nico_gaze.geometry.arrays import Vectors
from nico_gaze.perception.hands.joints import INDEX, KNUCKLES, WRIST

ADULT_PALM = 0.375  # metres: from the wrist to each knuckle, and across the knuckles, summed
STARTS, ENDS = np.array([*((WRIST, one) for one in KNUCKLES), (KNUCKLES[0], KNUCKLES[-1]), *pairwise(INDEX)]).T
# Of those five lengths and the index finger, in a hand that is seen flat on; and their weights.
PROPORTIONS = np.array([1.42, 1.38, 1.32, 1.28, 1.0, 1.3])
WEIGHTS = np.array([0.25, 0.25, 0.25, 0.25, 1.0, 0.5])
PROPORTION_SIGMA = 0.07
LOG_STRETCHES = np.linspace(-0.2, 1.5, 35)
USUAL_LOG_STRETCH, LOG_STRETCH_SIGMA = 0.4, 0.6


def in_metres(joints: Vectors) -> Vectors:
    """From the model's joints in the camera's frame, at any scale, to those of an average adult's hand."""
    ranges = np.linalg.norm(joints, axis=1)
    stretched = ranges.mean() * (ranges / ranges.mean()) ** np.exp(LOG_STRETCHES)[:, None]
    shapes = joints * (stretched / ranges)[..., None]
    bones = np.linalg.norm(shapes[:, STARTS] - shapes[:, ENDS], axis=2) + 1e-9
    palms, fingers = bones[:, :5], bones[:, 5:].sum(1)
    residuals = np.log(np.column_stack([palms, fingers]) / PROPORTIONS)
    residuals -= (residuals @ WEIGHTS)[:, None] / WEIGHTS.sum()
    costs = residuals**2 @ WEIGHTS / PROPORTION_SIGMA**2
    best = np.argmin(costs + ((LOG_STRETCHES - USUAL_LOG_STRETCH) / LOG_STRETCH_SIGMA) ** 2)
    return shapes[best] * ADULT_PALM / palms[best].sum()
