"""A person's profile from a few looks at known targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.geometry.directions import angle_between, angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.gaze import PersonGaze, sight_frame
from nico_gaze.people.profile import GAINS, Profile

MAX_MISS = math.radians(25)  # a look further than this from its target went elsewhere
MIN_SPREAD = math.radians(12)  # of the targets along an axis, for its gain to be fitted
# In units of sigma squared. People differ far more in pitch, which is read from their lids, than in yaw.
BIAS_VARIANCES, NOISE_VARIANCE = (0.08, 0.4), 0.6
GAIN_SPREAD = 0.15  # between people
OUTLIER = 3.0  # noise sigmas at which a look counts half


@dataclass(frozen=True)
class KnownLook:
    seen: Angles  # yaw and pitch, without any profile
    true: Angles
    sigma: float

    @classmethod
    def of(cls, frames: Sequence[tuple[PersonGaze, Pose, Numbers]]) -> "KnownLook":
        """The middle of some frames, each with its camera and the target's position."""
        rows = [
            angles_from_direction(np.array([gaze.uncorrected, target - gaze.origin]) @ sight_frame(gaze.origin, camera))
            for gaze, camera, target in frames
        ]
        seen, true = np.median(rows, 0)
        return cls(seen, true, float(np.median([gaze.sigma for gaze, _, _ in frames])))

    def miss(self, profile: Profile | None = None) -> float:
        angles = profile.corrected(self.seen) if profile else self.seen
        return float(angle_between(*direction_from_angles([angles, self.true])))


def fit_profile(looks: Sequence[KnownLook], gaze_model: str) -> Profile:
    """The likeliest offset and gain, given how much people differ. Few looks therefore correct only partly."""
    looks = [look for look in looks if look.miss() < MAX_MISS]
    if not looks:
        raise GazeError(
            f"no look came within {math.degrees(MAX_MISS):.0f}° of its target; check the table's calibration"
        )
    seen, true, sigmas = (np.array([getattr(look, name) for look in looks]) for name in ("seen", "true", "sigma"))
    errors, noise = true - seen, NOISE_VARIANCE * sigmas**2
    pivot = seen.mean(0)
    terms = np.stack([np.ones_like(seen), (seen - pivot) * (np.ptp(true, axis=0) > MIN_SPREAD)], -1)
    prior = np.array([np.diag([1 / (bias * np.mean(sigmas**2)), 1 / GAIN_SPREAD**2]) for bias in BIAS_VARIANCES])
    left_over = errors - np.median([*errors, (0, 0)], 0)
    for _ in range(5):
        weights = 1 / (1 + ((left_over**2).sum(1) / noise / OUTLIER**2) ** 2) / noise
        normal = np.einsum("n,nai,naj->aij", weights, terms, terms) + prior
        solution = np.linalg.solve(normal, np.einsum("n,nai,na->ai", weights, terms, errors)[..., None])[..., 0]
        left_over = errors - (terms * solution).sum(-1)
    gain = np.clip(1 + solution[:, 1], *GAINS)
    offset = solution[:, 0] - (gain - 1) * pivot
    return Profile(offset=offset.round(5).tolist(), gain=gain.round(4).tolist(), gaze_model=gaze_model)


def corrected_by(looks: Sequence[KnownLook], angles: Angles) -> Angles:
    return fit_profile(looks, "").corrected(angles) if any(look.miss() < MAX_MISS for look in looks) else angles


def held_out_angles(looks: Sequence[KnownLook]) -> Angles:
    """Each look, corrected by a profile from the others."""
    return np.array([corrected_by([other for other in looks if other is not look], look.seen) for look in looks])


def describe(looks: Sequence[KnownLook], profile: Profile) -> list[str]:
    near = [look for look in looks if look.miss() < MAX_MISS]
    (yaw, pitch), gains = np.degrees(profile.offset), profile.gain
    lines = [
        f"Used {len(near)} of {len(looks)} looks. The offsets of yaw and pitch are {yaw:+.1f}° and {pitch:+.1f}°, "
        f"and their gains {gains[0]:.2f} and {gains[1]:.2f}."
    ]
    if len(near) == 1:
        return [*lines, "One look cannot be checked, and corrects only partly; 5 to 9 are best."]
    before, after = np.degrees(_median_misses(near))
    return [*lines, f"The median look was {before:.1f}° off; with a profile from the others, {after:.1f}°."]


def _median_misses(looks: Sequence[KnownLook]) -> tuple[float, float]:
    """Without a profile, and with one from the other looks."""
    corrected = [KnownLook(angles, look.true, 0) for angles, look in zip(held_out_angles(looks), looks, strict=True)]
    return float(np.median([look.miss() for look in looks])), float(np.median([look.miss() for look in corrected]))


def does_harm(looks: Sequence[KnownLook]) -> bool:
    near = [look for look in looks if look.miss() < MAX_MISS]
    if len(near) < 2:
        return False
    before, after = _median_misses(near)
    return after > before
