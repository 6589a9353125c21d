"""What is known of a person's bias, applied to their gaze."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.bias import PRIOR_COVARIANCES, UNKNOWN, Estimate
from nico_gaze.people.gaze import BIAS_SHARE, PersonGaze, sight_frame
from nico_gaze.people.profile import GAINS, Profile

AT_THE_TABLE = (0.0, -0.5)  # the yaw and pitch at which `calibration` is stated
WIDEST = 2.0  # times a stranger's variance, while a belief is torn between two answers


def _variance(covariance: list[list[float]], angle: float) -> float:
    return covariance[0][0] + angle * (2 * covariance[0][1] + angle * covariance[1][1])


@dataclass(frozen=True)
class Correction:
    stored: Profile | None = None
    learned: Estimate = UNKNOWN  # on top of that
    personalised: bool = False  # whether a profile or a prompted look is in it

    @cached_property
    def offset_and_gain(self) -> tuple[Numbers, Numbers]:
        offset, gain = (self.stored.offset, self.stored.gain) if self.stored else ((0.0, 0.0), (1.0, 1.0))
        more_offset, slope = self.learned.terms.T
        return (1 + slope) * offset + more_offset, (1 + slope) * gain

    @cached_property
    def calibration(self) -> float:
        """How much of the doubt about their bias is gone, from 0 to 1."""
        return max(1 - math.sqrt(self._unknown_share(AT_THE_TABLE)[1]), 0.0)

    def corrected(self, angles: Angles) -> Angles:
        offset, gain = self.offset_and_gain
        return angles * gain + offset

    def profile(self, gaze_model: str, eye_distance: float | None = None) -> Profile:
        offset, gain = self.offset_and_gain
        return Profile(
            offset=offset.clip(-1, 1).round(5).tolist(),
            gain=gain.clip(*GAINS).round(4).tolist(),
            calibration=round(min(self.calibration, 0.9), 2),
            eye_distance=eye_distance,
            gaze_model=gaze_model,
        )

    def apply(self, gaze: PersonGaze, camera: Pose) -> PersonGaze:
        if self.stored is None and self.learned is UNKNOWN:
            return gaze
        changes = {"calibration": self.calibration, "personalised": self.personalised, "as_read": gaze}
        origin = gaze.origin + unit(gaze.origin - camera.position) * (self.learned.range * gaze.range_sigma)
        if not gaze.eyes_usable:
            return replace(gaze, origin=origin, **changes)  # type: ignore[arg-type]
        sight = sight_frame(gaze.origin, camera)
        angles = self.corrected(angles_from_direction(gaze.direction @ sight))
        yaw, pitch = angles.tolist()
        narrowing = [
            math.sqrt(1 - share + share * unknown)
            for share, unknown in zip(BIAS_SHARE, self._unknown_share((yaw, pitch)), strict=True)
        ]
        return replace(
            gaze,
            origin=origin,
            direction=sight @ direction_from_angles(angles),
            yaw=yaw,
            pitch=pitch,
            sigma_yaw=gaze.sigma_yaw * narrowing[0],
            sigma_pitch=gaze.sigma_pitch * narrowing[1],
            **changes,  # type: ignore[arg-type]
        )

    def _unknown_share(self, angles: tuple[float, float]) -> list[float]:
        axes = zip(self.learned.covariances.tolist(), PRIOR_COVARIANCES.tolist(), angles, strict=True)
        return [min(_variance(now, angle) / _variance(at_first, angle), WIDEST) for now, at_first, angle in axes]
