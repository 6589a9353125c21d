"""Matching the faces in NICO's two eyes, and measuring them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.rays import triangulate
from nico_gaze.perception.faces.shape import EYE_DISTANCE
from nico_gaze.perception.gaze.sighting import Sighting

POSSIBLE_EYE_DISTANCES = (0.044, 0.082)  # a small child to a large adult, with room for noise
MAX_SIZE_RATIO = 1.3  # between the two cameras' measures of one face
MAX_RAY_GAP = 0.05  # radians
MATCH_ANGLE = 0.6  # loose, so that a wrong zoom shows as a bad pair and not as two people
LEAST_TOLERANCE, SIGMAS = math.radians(7), 1.4  # between the two gazes
HEAD_TOLERANCE = math.radians(12)

Group = tuple[Sighting, ...]  # of one person: the left and the right sighting, or only one


@dataclass(frozen=True)
class Measurement:
    sizes: tuple[float, float]  # of the face over the average one: for each camera, the true over the assumed distance
    eye_distance: float
    possible: bool


def measure(left: Sighting, right: Sighting) -> Measurement:
    rays = [sighting.anchor - sighting.viewpoint for sighting in (left, right)]
    *lengths, gap = triangulate(left.viewpoint, unit(rays[0]), right.viewpoint, unit(rays[1]))
    a, b = (float(length) / math.hypot(*ray) for length, ray in zip(lengths, rays, strict=True))
    eye_distance = EYE_DISTANCE * (a + b) / 2
    possible = (
        POSSIBLE_EYE_DISTANCES[0] < eye_distance < POSSIBLE_EYE_DISTANCES[1]
        and max(a, b) < MAX_SIZE_RATIO * min(a, b)
        and gap < MAX_RAY_GAP * lengths[0]
    )
    return Measurement((a, b), eye_distance, bool(possible))


def show_one_moment(left: Sighting, right: Sighting) -> bool:
    if math.dist(left.head.rotation[:, 0], right.head.rotation[:, 0]) > HEAD_TOLERANCE:
        return False
    if not (left.eyes_usable and right.eyes_usable):
        return True
    sigma = math.hypot(*np.maximum(left.sigma, right.sigma))
    return math.dist(left.direction, right.direction) < max(SIGMAS * sigma, LEAST_TOLERANCE)


def _mismatch(left: Sighting, right: Sighting) -> float:
    if math.dist(unit(left.anchor - left.viewpoint), unit(right.anchor - right.viewpoint)) >= MATCH_ANGLE:
        return math.inf
    return math.dist(left.anchor, right.anchor) / math.dist(left.anchor, left.viewpoint)


def match_faces(sightings: Sequence[Sighting]) -> list[Group]:
    lefts = [sighting for sighting in sightings if sighting.camera is Camera.LEFT]
    rights = [sighting for sighting in sightings if sighting.camera is Camera.RIGHT]
    pairs = best_pairs(lefts, rights, _mismatch, math.inf)
    groups: list[Group] = [(lefts[left], rights[right]) for left, right in pairs.items()]
    groups += [(sighting,) for index, sighting in enumerate(lefts) if index not in pairs]
    groups += [(sighting,) for index, sighting in enumerate(rights) if index not in pairs.values()]
    return groups
