"""A gaze ray, joined from the cameras' sightings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.perception.gaze.sighting import Sighting


@dataclass(frozen=True)
class Ray:
    direction: Vector
    sigma: Angles  # in yaw and in pitch
    eyes_usable: bool
    closure: float = 0.0  # the probability that the eyes are shut
    eye_share: float = 1.0  # of `direction` that was read from the eyes


def smoothing_step(elapsed: float, time_constant: float) -> float:
    """The share of the way to a new reading that is made after `elapsed` seconds."""
    return 1 - math.exp(-elapsed / time_constant)


def join(sightings: Sequence[Sighting]) -> Ray:
    """The surer view counts more, and a view of the eyes outweighs any of the head alone."""
    with_eyes = [sighting for sighting in sightings if sighting.eyes_usable]
    trusted = with_eyes or sightings
    direction = unit(sum(sighting.direction / (sighting.sigma @ sighting.sigma) for sighting in trusted))
    # Two views of one person err alike, so the second hardly narrows sigma.
    precision = np.add.reduce([sighting.sigma**-2 for sighting in trusted]) / len(trusted)
    closure = sum(sighting.closure for sighting in sightings) / len(sightings)
    return Ray(direction, precision**-0.5, bool(with_eyes), closure, max(sighting.eye_share for sighting in trusted))
