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
FORGETTING = 0.02  # the share of what is known that fades with each new place
# How much unlisted things draw a person's eyes, in targets' worth, and the share of people at each level. The things
# are spread over about a steradian. The last level is for somebody whose eyes go everywhere.
UNLISTED_LEVELS, LEVEL_PRIOR = np.array([0.4, 1.0, 3.0, 25.0]), np.array([0.6, 0.3, 0.0998, 0.0002])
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
        return cls(LEVEL_PRIOR[None], bias.mean[None], bias.covariance[None], np.full((1, places), UNJUDGED))

    @cached_property
    def probabilities(self) -> Numbers:
        return self.weights.sum(1)

    @property
    def bias(self) -> Bias:
        """Over all hypotheses."""
        mean = self.probabilities @ self.means
        apart: Numbers = self.means - mean
        within = np.tensordot(self.probabilities, self.covariances, 1)
        return Bias.learned(mean, within + (apart.T * self.probabilities) @ apart)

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
        """After a new place. The bias drifts, people change their task, and now and then glasses come off."""
        weights = (1 - FORGETTING) * self.weights + FORGETTING * np.outer(self.probabilities, LEVEL_PRIOR)
        means = start.mean + math.sqrt(1 - FORGETTING) * (self.means - start.mean)
        covariances = (1 - FORGETTING) * self.covariances + FORGETTING * PRIOR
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
