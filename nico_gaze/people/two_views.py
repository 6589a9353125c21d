"""What to believe when the two cameras do not show the same thing."""

import math

import numpy as np

from nico_gaze.geometry.arrays import Vector
from nico_gaze.people.stereo import Group
from nico_gaze.perception.gaze.sighting import Sighting

LEAST_TOLERANCE, SIGMAS = math.radians(7), 1.4  # between the two gazes
HEAD_TOLERANCE = math.radians(12)
OUT_OF_STEP = 3.0  # seconds for which an impossible pair may be put down to a head that moved between its images
LASTING = 0.5  # seconds of impossible pairs, after which they are no accident


def _agree(left: Sighting, right: Sighting) -> bool:
    if math.dist(left.head.rotation[:, 0], right.head.rotation[:, 0]) > HEAD_TOLERANCE:
        return False
    if not (left.eyes_usable and right.eyes_usable):
        return True
    sigma = math.hypot(*np.maximum(left.sigma, right.sigma))
    return math.dist(left.direction, right.direction) < max(SIGMAS * sigma, LEAST_TOLERANCE)


class Agreement:
    """For one person. Results carry the left image's time, so the left eye is believed unless it may be frozen."""

    def __init__(self) -> None:
        self._left: Vector | None = None  # where it last looked
        self._lives_until = -math.inf  # for so long after it has moved while the two disagreed
        self.holds = True

    def believed(self, group: Group, time: float) -> Group:
        """Both sightings, the left alone, or none."""
        left = group[0]
        held = self.holds
        self.holds = len(group) == 1 or _agree(*group)
        has_moved = self._left is not None and math.dist(left.direction, self._left) > LEAST_TOLERANCE / 2
        if has_moved and not (held and self.holds):
            self._lives_until = time + OUT_OF_STEP
        if has_moved or self.holds or self._left is None:
            self._left = left.direction
        if self.holds:
            return group
        return (left,) if time < self._lives_until else ()


class StereoFit:
    """Whether the pairs fit the calibration. A lasting misfit outlives the loss of an eye, and an accident does not."""

    def __init__(self) -> None:
        self._first_misfit, self._last_misfit = math.inf, -math.inf
        self._last_fit = -math.inf

    def note(self, fits: bool, views_agree: bool, time: float) -> None:
        if fits:
            self._last_fit = time
        elif not views_agree and time - self._last_fit < OUT_OF_STEP:
            return
        self._first_misfit = math.inf if fits else min(self._first_misfit, time)
        self._last_misfit = -math.inf if fits else time

    def holds(self, time: float) -> bool:
        if self._last_misfit - self._first_misfit >= LASTING:
            return False
        if time - self._last_misfit >= LASTING:
            self._first_misfit = math.inf
        return self._first_misfit == math.inf
