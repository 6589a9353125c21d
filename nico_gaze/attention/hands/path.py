"""How a hand has moved."""

import math
from collections import deque

import numpy as np

from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.scene.hands import Hand

WINDOW = 0.25  # seconds
MOVING = 0.15  # metres a second
FORWARD = 0.35  # the cosine between its heading and its fingers
SIZE_JITTER = 0.5  # of the range's sigma: a palm that turns seems to come nearer or go away


class Path:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Vector]] = deque()
        self.velocity: Vector = np.zeros(3)
        self.goes_forward = False  # fingers first, over the table
        self.went_forward = False  # in its last movement

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    def see(self, hand: Hand, time: float) -> None:
        while len(self._recent) > 1 and time - self._recent[1][0] >= WINDOW:
            self._recent.popleft()
        if self._recent:
            then, position = self._recent[0]
            self.velocity = _sure_part(hand.position - position, hand) / max(time - then, WINDOW / 2)
        self._recent.append((time, hand.position))
        heading, fingers = self.velocity[:2], hand.axis[:2]
        speed = math.hypot(*heading)
        self.goes_forward = float(heading @ fingers) > FORWARD * speed * math.hypot(*fingers)
        if speed > MOVING:
            self.went_forward = self.goes_forward


def _sure_part(step: Vector, hand: Hand) -> Vector:
    """A step along the line of sight shrinks unless it stands out from the jitter."""
    sight = unit(hand.position - hand.viewpoint)
    along, jitter = float(step @ sight), SIZE_JITTER * hand.range_sigma
    return step - sight * along * jitter**2 / (jitter**2 + step @ step + 1e-12)
