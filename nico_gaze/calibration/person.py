"""A person's profile from a few looks at known targets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.geometry.directions import angle_between, angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.bias import RANGES, Belief, Evidence
from nico_gaze.people.correction import Correction
from nico_gaze.people.fixations import DISOBEYED
from nico_gaze.people.gaze import BIAS_SHARE, PersonGaze, sight_frame
from nico_gaze.people.learning import MAX_MISS
from nico_gaze.people.profile import Profile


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


def _evidence(look: KnownLook) -> Evidence:
    variances = look.sigma**2 * np.subtract(1, [BIAS_SHARE])
    return Evidence(look.seen, np.tile(look.true, (len(RANGES), 1, 1)), variances, np.ones(1), DISOBEYED)


def corrections(looks: Sequence[KnownLook]) -> Iterator[Correction]:
    """Before the first look, and after each. Few looks correct only partly."""
    belief = Belief()
    yield Correction()
    for look in looks:
        belief.update(_evidence(look))
        yield Correction(learned=belief.estimate())


def fit_profile(looks: Sequence[KnownLook], gaze_model: str) -> Profile:
    if not any(look.miss() < MAX_MISS for look in looks):
        raise GazeError(
            f"no look came within {math.degrees(MAX_MISS):.0f}° of its target; check the table's calibration"
        )
    *_, last = corrections(looks)
    return last.profile(gaze_model)


def held_out_angles(looks: Sequence[KnownLook]) -> Angles:
    """Each look, corrected by a profile from the others."""
    others = ([other for other in looks if other is not look] for look in looks)
    return np.array([[*corrections(rest)][-1].corrected(look.seen) for rest, look in zip(others, looks, strict=True)])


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
