"""What a hand reaches for. A reach rises and falls in an arc, so it is its heading over the table that tells."""

import math

import numpy as np
from scipy.special import expit

from nico_gaze.attention.hands.path import Path
from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.targets import Targets

SLOWEST = 0.15  # metres a second
HIGHEST_GRIP = 0.02  # metres above the palm; a hand that opens in talk has its thumb higher
# Where the reach will end, in metres: ahead of the palm, to its side, and below it.
USUALLY_AHEAD, SIDE_SIGMA, BELOW_SIGMA = 0.2, 0.035, 0.2
HEADING_SIGMA = 0.3  # radians
ELSEWHERE = 5.0  # for each square metre, the density of ending at no object


def reached_for(hand: Hand, path: Path, ranges: Ranges, targets: Targets) -> Numbers:
    """One probability for each target. The rest is for a hand that reaches for nothing."""
    speed = math.hypot(*path.velocity[:2])
    if speed < SLOWEST / 2 or not path.goes_forward:
        return np.zeros(len(targets.each))
    x, y = path.velocity[:2] / speed
    offsets = targets.positions[:, None] - ranges.of_point(hand.position)
    ahead, aside = offsets @ [x, y, 0], offsets @ [-y, x, 0]
    sizes = np.sqrt(np.einsum("nii->n", targets.spreads))[:, None]
    sigmas = np.sqrt(SIDE_SIGMA**2 + sizes**2 + (HEADING_SIGMA * ahead) ** 2)
    along = expit(ahead / SIDE_SIGMA) * np.exp(-ahead.clip(0) / USUALLY_AHEAD) / USUALLY_AHEAD
    across = np.exp(-((aside / sigmas) ** 2) / 2) / sigmas / math.sqrt(math.tau)
    level = np.exp(-((offsets[..., 2] / BELOW_SIGMA) ** 2) / 2)
    odds = (along * across * level) @ ranges.weights * targets.are_things
    is_reaching = expit((speed - SLOWEST) / 0.02) * expit((HIGHEST_GRIP - (hand.grip - hand.position)[2]) / 0.005)
    return is_reaching * odds / (odds.sum() + ELSEWHERE)
