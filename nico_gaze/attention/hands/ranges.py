"""The distances at which a hand may be. All that is said of it is weighed over them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from nico_gaze.geometry.arrays import Numbers, Vector, Vectors
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.workspace import Table

SIGMAS = np.linspace(-2.5, 2.5, 21)
HEIGHT_SIGMA = 0.01  # metres, of a joint within its hand


@dataclass(frozen=True)
class Ranges:
    viewpoint: Vector
    scales: Numbers  # of the distance at which the hand was placed
    weights: Numbers

    @classmethod
    def of(cls, hand: Hand, table: Table) -> "Ranges":
        """No hand is inside the table."""
        offsets = hand.joints - hand.viewpoint
        scales = np.exp(SIGMAS * hand.range_sigma / np.linalg.norm(offsets.mean(0)))
        weights = np.exp(-(SIGMAS**2) / 2)
        if table.holds(hand.position, 0):
            lowest = hand.viewpoint[2] + scales * offsets[:, 2].min()
            weights = weights * expit(lowest / HEIGHT_SIGMA + 1) + 1e-12
        return cls(hand.viewpoint, scales, weights / weights.sum())

    def of_point(self, point: Vector) -> Vectors:
        """Where a point of the hand is, at each distance."""
        return self.viewpoint + self.scales[:, None] * (point - self.viewpoint)
