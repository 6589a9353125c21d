"""Where a person's next look is expected to go, given the hypotheses about their places.

A look either returns to a place that they have looked at, or goes to a new one. A new place is a target or something
unlisted.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from nico_gaze.geometry.arrays import Numbers
from nico_gaze.people.hypotheses import UNJUDGED, UNLISTED_LEVELS, Hypotheses
from nico_gaze.people.likelihood import Reading
from nico_gaze.people.places import Places
from nico_gaze.scene.targets import Targets

RETURNING = 0.6  # the share of looks that return, once there are several places
TAKEN = 0.12  # the weight left to a target that has been found at another place
# Hands, paper and phones mostly lie nearer to the person than any target does.
NEARER = 4.5  # times as many unlisted things lie there
SOFTNESS = 0.03  # radians over which that sets in
# Somebody who returns to a few places, and neglects the other targets, may be at work on something beside them.
BESIDE = (0.08, 0.33)  # the chance of that for each return: if no target is neglected, and if all are


@dataclass(frozen=True)
class Odds:
    """Of one gaze."""

    targets: Numbers  # that it is a new place: for each hypothesis and candidate
    unlisted: Numbers  # and for each level
    scale: Numbers  # multiplies both: for each hypothesis and level
    returns: Numbers  # for each place

    @property
    def answers(self) -> Numbers:
        """That it is a new place, as `Hypotheses.branched` takes them."""
        targets: Numbers = self.targets[..., None] * self.scale[:, None]
        unlisted: Numbers = self.unlisted * self.scale
        return np.hstack([targets, unlisted[:, None]])


class Expectation:
    """It is worked out once a fixation, and then serves each frame."""

    def __init__(self, hypotheses: Hypotheses, places: Places, targets: Targets) -> None:
        self._hypotheses, self._places = hypotheses, places
        count, weights = len(targets.ids), hypotheses.probabilities
        self._unjudged = np.zeros(len(places.each))
        self._shares = np.zeros((len(places.each), count))  # for each place and target
        self._arrivals = np.zeros((len(places.each), count))
        is_taken = np.zeros((len(weights), count), bool)
        for row, place in enumerate(places.each):
            contents = place.indices_of(hypotheses.labels[:, place.slot])
            at_target = np.flatnonzero(contents >= 0)
            is_taken[at_target, contents[at_target]] = True
            self._shares[row] = np.bincount(contents[at_target], weights[at_target], count)
            self._unjudged[row] = weights @ (contents == UNJUDGED)
            self._arrivals[row, place.arrivals] = 1
        self.neglected = float(weights @ (1 - is_taken.mean(1))) if count else 0.0  # the share of the targets
        self._draws = np.where(is_taken, TAKEN, 1)
        self._total_draws = self._draws.sum(1, keepdims=True)

    def odds(self, reading: Reading, known_pitch: float) -> Odds:
        """`known_pitch` is the bias that a profile gives. One that is being learned would confirm itself here."""
        returning = self._places.densities(reading)
        density = 1 + (NEARER - 1) * expit((reading.below_all - known_pitch) / SOFTNESS - 2)
        unlisted, each_place = reading.clutter * UNLISTED_LEVELS, RETURNING / (len(returning) + 2)
        return Odds(
            targets=self._draws[:, reading.candidates] * self._hypotheses.densities(reading.measurement),
            unlisted=unlisted * density,
            scale=(1 - each_place * len(returning)) / (self._total_draws + unlisted),
            returns=each_place * returning,
        )

    def probabilities(self, reading: Reading, odds: Odds) -> Numbers:
        """One for each target. The rest is for none of them."""
        weights = self._hypotheses.weights * odds.scale
        new = np.zeros(len(reading.targets.ids))
        new[reading.candidates] = weights.sum(1) @ odds.targets
        novel = new.sum() + weights.sum(0) @ odds.unlisted
        new /= novel

        least, most = BESIDE
        beside = min(reading.clutter, 1) * (least + (most - least) * self.neglected) * self._places.is_return
        # A target that has arrived near a place takes the share that it would take of a new look.
        kept = odds.returns * (1 - self._arrivals @ new)
        like_new = novel + kept @ self._unjudged + odds.returns @ self._arrivals
        return (like_new * new + ((1 - beside) * kept) @ self._shares) / (novel + odds.returns.sum())
