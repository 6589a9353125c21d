"""A gaze ray: joined from the cameras' sightings, and steadied over time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.perception.gaze.sighting import Sighting

DIRECTION_SMOOTHING, ORIGIN_SMOOTHING = 0.12, 0.06  # time constants in seconds
JITTER, SACCADE = 0.05, 0.15  # radians: a smaller step is smoothed in full, a larger not at all
BLINK_ONSET = 0.045  # seconds for which lids are half shut as they fall


@dataclass(frozen=True)
class Ray:
    origin: Vector
    direction: Vector
    sigma: Angles  # in yaw and in pitch
    eyes_usable: bool


def smoothing_step(elapsed: float, time_constant: float) -> float:
    """The share of the way to a new reading that is made after `elapsed` seconds."""
    return 1 - math.exp(-elapsed / time_constant)


def join(sightings: Sequence[Sighting], origin: Vector) -> Ray:
    """The surer view counts more, and a view of the eyes outweighs any of the head alone."""
    with_eyes = [sighting for sighting in sightings if sighting.eyes_usable]
    trusted = with_eyes or sightings
    direction = unit(sum(sighting.direction / (sighting.sigma @ sighting.sigma) for sighting in trusted))
    # Two views of one person err alike, so the second hardly narrows sigma.
    precision = np.add.reduce([sighting.sigma**-2 for sighting in trusted]) / len(trusted)
    return Ray(origin, direction, precision**-0.5, bool(with_eyes))


def _may_be_blink(last: Ray, ray: Ray, up: Vector) -> bool:
    """Falling lids pass for a look straight down. The next frame tells the two apart."""
    step = ray.direction - last.direction
    fall = unit(last.direction * (up @ last.direction) - up) @ step
    return bool(ray.eyes_usable and last.eyes_usable and fall > max(2 * JITTER, 0.88 * math.hypot(*step)))


class RayFilter:
    """Smooths a fixation's jitter, and lets a saccade through."""

    def __init__(self) -> None:
        self.last: Ray | None = None
        self._stamp = -math.inf
        self._has_waited = False

    def steady(self, ray: Ray, up: Vector, stamp: float) -> Ray:
        """`up` is toward the top of the head."""
        last, elapsed = self.last, stamp - self._stamp
        if last is not None and elapsed > 0:
            origin = last.origin + smoothing_step(elapsed, ORIGIN_SMOOTHING) * (ray.origin - last.origin)
            direction = ray.direction
            self._has_waited = not self._has_waited and elapsed < BLINK_ONSET and _may_be_blink(last, ray, up)
            if self._has_waited:
                direction = last.direction
            elif ray.eyes_usable and last.eyes_usable:
                saccade = (math.dist(direction, last.direction) - JITTER) / (SACCADE - JITTER)
                step = min(max(smoothing_step(elapsed, DIRECTION_SMOOTHING), saccade), 1)
                direction = unit(last.direction + step * (direction - last.direction))
            ray = replace(ray, origin=origin, direction=direction)
        self.last, self._stamp = ray, stamp
        return ray
