"""A belief about one person's own error: an offset and a gain in yaw and in pitch, and their distance.

It is a probability for each cell of a grid, so that it can hold "either this row of objects or the next" until a look
decides. A look's likelihood is a product of yaw's and pitch's, so an update is one small matrix product.
"""

from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Numbers

TAIL = 5.0  # degrees of freedom of the Student distributions over people
FORGETTING = 0.01  # the chance, at each look, that all has changed: glasses have come off
# Of the distance from the camera, in its sigmas. It reaches further toward the camera, because children seem far.
RANGES = np.array([-4.0, -2.6, -1.3, 0.0, 1.3, 2.6])
RANGE_PRIOR = np.array([0.015, 0.035, 0.2, 0.5, 0.215, 0.035])


@dataclass(frozen=True)
class _Axis:
    terms: Numbers  # each cell's offset and slope: the true angle is the seen one, plus `terms @ [1, seen]`
    prior: Numbers

    @classmethod
    def of(cls, offsets: Numbers, slopes: Numbers, covariance: list[list[float]]) -> "_Axis":
        terms = np.stack(np.meshgrid(offsets, slopes), -1).reshape(-1, 2)
        distance = np.einsum("ni,ij,nj->n", terms, np.linalg.inv(covariance), terms)
        prior = (1 + distance / TAIL) ** (-TAIL / 2 - 1)
        return cls(terms, prior / prior.sum())

    def moments(self, weights: Numbers) -> tuple[Numbers, Numbers]:
        mean = weights @ self.terms
        return mean, (self.terms.T * weights) @ self.terms - np.outer(mean, mean)

    def likelihoods(self, seen: float, true: Numbers, variances: Numbers) -> Numbers:
        """For each distance, candidate and cell."""
        misses = (true[..., None] - seen - self.terms @ [1, seen]).astype(np.float32)
        variances = variances.astype(np.float32)[:, None]
        return np.exp(np.maximum(-0.5 * misses * misses / variances, -30)) / np.sqrt(2 * np.pi * variances)


# People differ far more in pitch, which is read from their lids, than in yaw.
YAW = _Axis.of(np.radians(np.linspace(-7.5, 7.5, 11)), np.linspace(-0.18, 0.18, 7), [[0.026**2, 0], [0, 0.05**2]])
PITCH = _Axis.of(
    np.radians(np.linspace(-15, 15, 21)), np.linspace(-0.3, 0.3, 11), [[0.052**2, 0.0012], [0.0012, 0.075**2]]
)
PRIOR = np.einsum("d,y,p->dyp", RANGE_PRIOR, YAW.prior, PITCH.prior).astype(np.float32)
PRIOR_COVARIANCES = np.array([axis.moments(axis.prior)[1] for axis in (YAW, PITCH)])


@dataclass(frozen=True)
class Evidence:
    """One fixation, and all that it may have been at. Angles are from the line to the camera."""

    seen: Angles
    candidates: Angles  # for each of `RANGES` and each candidate, its true yaw and pitch
    variances: Numbers  # for each candidate, of a look at it
    chances: Numbers  # of each candidate, before the look was seen
    elsewhere: float  # the chance of a look at none of them, for each steradian
    novelty: float = 1.0  # the chance that it tells anything new


@dataclass(frozen=True)
class Estimate:
    """The belief in a few numbers. Rows are yaw and pitch."""

    terms: Numbers  # offset and slope
    covariances: Numbers
    range: float  # in sigmas of the distance


UNKNOWN = Estimate(np.zeros((2, 2)), PRIOR_COVARIANCES, 0.0)


class Belief:
    def __init__(self, narrowed: float = 1.0) -> None:
        """`narrowed` is its width over that of a stranger's."""
        start = PRIOR.astype(float) ** (1 / narrowed**1.5)
        self._weights = (start / start.sum()).astype(np.float32)

    def update(self, look: Evidence) -> None:
        yaw, pitch = (
            axis.likelihoods(look.seen[index], look.candidates[..., index], look.variances[:, index])
            for index, axis in enumerate((YAW, PITCH))
        )
        likelihood = (yaw * look.chances.astype(np.float32)[:, None]).transpose(0, 2, 1) @ pitch + look.elsewhere
        forgotten = FORGETTING * look.novelty
        before = (1 - forgotten) * self._weights + forgotten * PRIOR
        after = before * likelihood
        self._weights = (1 - look.novelty) * before + look.novelty / float(after.sum()) * after

    def estimate(self) -> Estimate:
        by_angles = self._weights.sum(0)
        terms, covariances = zip(YAW.moments(by_angles.sum(1)), PITCH.moments(by_angles.sum(0)), strict=True)
        by_range = self._weights.sum((1, 2))
        return Estimate(np.array(terms), np.array(covariances), float((by_range - RANGE_PRIOR) @ RANGES))
