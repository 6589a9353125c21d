"""Rival accounts of what one person's looks were at, each with the bias that follows from it.

One look cannot tell "this row of objects, read too low" from "the next row" or "their own hands". So the likeliest
accounts are all kept, as in multiple hypothesis tracking, and each has a Kalman filter over the terms of the bias.
"""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from nico_gaze.geometry.arrays import Matrix, Numbers
from nico_gaze.people.bias import PRIOR, Bias
from nico_gaze.people.likelihood import TAIL, Measurement, student

MOST_HYPOTHESES = 96
FORGETTING = 0.01  # the chance, at each new place, that all has changed: glasses have come off
DRIFT = 0.03  # the share of what is known of the bias that fades with each new place
# How much unlisted things draw a person's eyes, in targets' worth, and the share of people at each level. The things
# are spread over about a steradian.
UNLISTED_LEVELS, LEVEL_PRIOR = np.array([0.4, 1.0, 3.0, 12.0]), np.array([0.6, 0.3, 0.0995, 0.0005])
# The width of a stranger's bias over the usual one, and the share of people with each: a few are read badly.
WIDTHS, WIDTH_PRIOR = np.array([1.0, 2.0]), np.array([0.97, 0.03])
UNLISTED, UNJUDGED = -1, -2  # the labels of a place with no target, and of one from before a fresh start


@dataclass(frozen=True)
class Hypotheses:
    """One row for each."""

    weights: Numbers  # one column for each of `UNLISTED_LEVELS`; all sum to 1
    means: Numbers  # of the terms
    covariances: Matrix
    labels: Numbers  # one column for each remembered place: what is there

    @classmethod
    def before_any_look(cls, bias: Bias, places: int = 0) -> "Hypotheses":
        means = np.tile(bias.mean, (len(WIDTHS), 1))
        covariances = np.square(WIDTHS)[:, None, None] * bias.covariance
        return cls(np.outer(WIDTH_PRIOR, LEVEL_PRIOR), means, covariances, np.full((len(WIDTHS), places), UNJUDGED))

    @cached_property
    def probabilities(self) -> Numbers:
        return self.weights.sum(1)

    @cached_property
    def moments(self) -> tuple[Numbers, Matrix]:
        """The mean and the covariance of the terms, over all hypotheses."""
        mean = self.probabilities @ self.means
        apart: Numbers = self.means - mean
        return mean, np.tensordot(self.probabilities, self.covariances, 1) + (apart.T * self.probabilities) @ apart

    @property
    def bias(self) -> Bias:
        return Bias.learned(*self.moments, STRANGER.moments[1])

    def densities(self, look: Measurement) -> Numbers:
        """Of the gaze, for each hypothesis and each candidate."""
        misses = look.misses.T[:, None] - (look.jacobian @ self.means.T)[..., None]
        return student(misses, self._spread(look)[..., None] + look.noise.T[:, :, None])[0]

    def branched(self, look: Measurement, odds: Numbers, labels: Numbers, place: int) -> "Hypotheses":
        """Each hypothesis with each answer to a look at `place`; the likeliest are kept.

        `odds` multiply the weights: one for each hypothesis, answer and level. `labels` has one for each hypothesis and
        answer. The answers are the look's candidates, and a last one that says nothing about the bias.
        """
        weights = self.weights[:, None] * odds
        totals = weights.sum(2).ravel()
        best = np.argsort(-totals)[: min(MOST_HYPOTHESES, np.count_nonzero(totals))]
        parents, answers = np.divmod(best, odds.shape[1])
        kept = Hypotheses(
            weights[parents, answers] / totals[best].sum(),
            self.means[parents],
            self.covariances[parents],
            self.labels[parents],
        )
        kept.labels[:, place] = labels[parents, answers]
        return kept._updated(look, answers)

    def aged(self, start: Bias) -> "Hypotheses":
        """After a new place. The bias drifts, people change their task, and now and then all is as for a stranger."""
        weights = (1 - FORGETTING) * self.weights + FORGETTING * np.outer(self.probabilities, LEVEL_PRIOR)
        means = start.mean + math.sqrt(1 - DRIFT) * (self.means - start.mean)
        covariances = (1 - DRIFT) * self.covariances + DRIFT * PRIOR
        older = Hypotheses((1 - FORGETTING) * weights, means, covariances, self.labels)
        fresh = Hypotheses.before_any_look(replace(start, covariance=PRIOR), self.labels.shape[1])
        fresh = replace(fresh, weights=FORGETTING * fresh.weights)
        return Hypotheses(*(np.concatenate([getattr(older, f.name), getattr(fresh, f.name)]) for f in fields(self)))

    def reweighted(self, factors: Numbers) -> "Hypotheses":
        weights = self.weights * factors[:, None]
        return replace(self, weights=weights / weights.sum())

    def _spread(self, look: Measurement) -> Matrix:
        """The covariance of the miss that the bias explains. Its last axis is the hypotheses'."""
        products = look.jacobian[:, None, :, None] * look.jacobian[:, None]
        return products.reshape(2, 2, -1) @ self.covariances.reshape(len(self.means), -1).T

    def _updated(self, look: Measurement, answers: Numbers) -> "Hypotheses":
        """Kalman's update, in which a wild miss counts less, as Student's tails have it."""
        candidates = np.minimum(answers, len(look.misses) - 1)
        misses, noise = look.misses[candidates] - self.means @ look.jacobian.T, look.noise[candidates]
        spread = self._spread(look).T
        wildness = np.maximum((TAIL - 2 + student(misses.T, (spread + noise).T)[1]) / (TAIL + 2), 1)
        shared = self.covariances @ look.jacobian.T
        gains = shared @ np.linalg.inv(spread + wildness[:, None, None] * noise)
        gains[answers != candidates] = 0
        means = self.means + (gains @ misses[..., None])[..., 0]
        return replace(self, means=means, covariances=self.covariances - gains @ shared.swapaxes(1, 2))


STRANGER = Hypotheses.before_any_look(Bias.of_profile(None))
