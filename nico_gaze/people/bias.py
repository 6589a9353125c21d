"""One person's own error, and taking it out of their gaze.

In yaw and in pitch, the true angle is the seen one plus three terms: an offset, a share of the seen angle, and a share
of the head's. A seventh term is the error of their distance from the camera, in its sigmas.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from nico_gaze.geometry.arrays import Angles, Matrix, Numbers, RotationMatrix
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.profile import GAINS, Profile

YAW, PITCH, RANGE = slice(0, 3), slice(3, 6), 6  # among the terms
BIAS_SHARE = 0.45  # of the variance that the network states for a stranger, what is their own bias
MOST_BIAS = 0.06  # radians; a sigma that is wider still is so for another reason, such as a small face
AT_THE_TABLE = np.array([0.0, -0.5])  # the yaw and pitch at which `calibration` is stated

# Over people. They differ more in pitch, which is read from their lids, and least where they look a little down.
PRIOR = block_diag(
    np.diag([0.026, 0.05, 0.08]) ** 2,
    [[0.056**2, 0.0021, 0], [0.0021, 0.093**2, 0], [0, 0, 0.06**2]],
    1.0,
)


def regressors(seen: Angles, head: Angles) -> Matrix:
    """What the terms are multiplied by, to give the error in yaw and in pitch."""
    rows = np.zeros((2, len(PRIOR)))
    rows[0, YAW], rows[1, PITCH] = (1, seen[0], head[0]), (1, seen[1], head[1])
    return rows


def bias_variance(sigma: Angles) -> Numbers:
    """The part of a stranger's variance that can be learned."""
    return np.minimum(BIAS_SHARE * sigma * sigma, MOST_BIAS**2)


def angles_of(gaze: PersonGaze, sight: RotationMatrix) -> tuple[Angles, Angles]:
    """The yaw and pitch of the gaze, and of the head."""
    return angles_from_direction(gaze.direction @ sight), angles_from_direction(gaze.head_rotation[:, 0] @ sight)


@dataclass(frozen=True)
class Bias:
    """What is known of the terms."""

    mean: Numbers
    covariance: Matrix
    calibration: float = 0.0  # how much of a stranger's uncertainty is gone, from 0 to 1

    @classmethod
    def of_profile(cls, profile: Profile | None) -> "Bias":
        if profile is None:
            return cls(np.zeros(len(PRIOR)), PRIOR)
        terms = np.transpose([profile.offset, np.subtract(profile.gain, 1), profile.head_gain])
        kept = np.append(np.full(terms.size, 1 - profile.calibration), 1)
        return cls(np.append(terms, 0), PRIOR * np.outer(kept, kept), profile.calibration)

    @classmethod
    def within(cls, sigma: Angles) -> "Bias":
        """A stranger's, narrowed where a gaze's sigmas leave no room for all of it."""
        scales = np.ones(len(PRIOR))
        for terms, variance in zip((YAW, PITCH), bias_variance(sigma).tolist(), strict=True):
            scales[terms] = min(math.sqrt(variance / PRIOR[terms.start, terms.start]), 1)
        return cls(np.zeros(len(PRIOR)), PRIOR * np.outer(scales, scales))

    @classmethod
    def learned(cls, mean: Numbers, covariance: Matrix) -> "Bias":
        pitch = regressors(AT_THE_TABLE, AT_THE_TABLE / 2)[1]
        left = math.sqrt((pitch @ covariance @ pitch) / (pitch @ PRIOR @ pitch))
        return cls(mean, covariance, max(1 - left, 0.0))

    def profile(self, gaze_model: str, eye_distance: float | None = None) -> Profile:
        offset, slope, head_gain = self._by_axis
        return Profile(
            offset=offset.clip(-1, 1).round(5).tolist(),
            gain=(1 + slope).clip(*GAINS).round(4).tolist(),
            head_gain=head_gain.clip(-1, 1).round(4).tolist(),
            calibration=round(min(self.calibration, 0.9), 2),
            eye_distance=eye_distance,
            gaze_model=gaze_model,
        )

    def corrected(self, seen: Angles, head: Angles) -> Angles:
        offset, slope, head_gain = self._by_axis
        return seen + offset + slope * seen + head_gain * head

    def apply(self, gaze: PersonGaze, sight: RotationMatrix, **changes: Any) -> PersonGaze:
        """`sight` is their `sight_frame`. `changes` are made to other fields in the same step."""
        changes["origin"] = gaze.origin + sight[:, 2] * (self.mean[RANGE] * gaze.range_sigma)
        if gaze.eyes_usable:
            angles = self.corrected(*angles_of(gaze, sight))
            changes["direction"] = sight @ direction_from_angles(angles)
            changes["yaw"], changes["pitch"] = angles.tolist()
            sigma, learned = np.array([gaze.sigma_yaw, gaze.sigma_pitch]), 1 - (1 - self.calibration) ** 2
            changes["sigma_yaw"], changes["sigma_pitch"] = np.sqrt(sigma**2 - learned * bias_variance(sigma)).tolist()
        return replace(gaze, calibration=self.calibration, **changes)

    @cached_property
    def _by_axis(self) -> Numbers:
        return np.transpose([self.mean[YAW], self.mean[PITCH]])
