"""From a box in a picture to a place and a size in the workspace."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Vector, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.rays import triangulate
from nico_gaze.scene.targets import Size
from nico_gaze.scene.workspace import Table

MARGIN = 0.08  # metres beyond the table's edge at which something still stands on it
HIGHEST = 0.45  # metres above the table at which something is held
STANDING_DOUBT, STEREO_DOUBT, SIZE_DOUBT = 0.02, 0.02, 0.12  # of the distance
HELD_SIZE = 0.09  # metres, for something that has never been seen on the table
NEAREST = 0.25  # metres from the camera at which such a thing is held; a box that needs less is of something large
LARGEST = 0.5  # metres; a detector's larger box is furniture or a person


@dataclass(frozen=True)
class Outline:
    """An object as one camera sees it, in the workspace's frame."""

    viewpoint: Vector
    direction: Vector  # to its middle
    half_width: float  # radians
    half_height: float

    @classmethod
    def of(cls, viewpoint: Vector, edges: Vectors) -> "Outline":
        """`edges` are the rays through the middle of its box's left, right, top and bottom side."""
        left, right, top, bottom = unit(edges)
        return cls(viewpoint, unit(left + right + top + bottom), math.dist(left, right) / 2, math.dist(top, bottom) / 2)

    @property
    def radius(self) -> float:
        return math.sqrt(self.half_width * self.half_height)


@dataclass(frozen=True)
class Place:
    position: Vector
    size: Size
    doubt: float
    stands: bool = True  # or it is held


def _place_at(outline: Outline, distance: float, doubt: float, stands: bool) -> Place:
    width, height = 2 * distance * outline.half_width, 2 * distance * _upright_half_height(outline)
    return Place(outline.viewpoint + distance * outline.direction, (width, width, height), doubt * distance, stands)


def _upright_half_height(outline: Outline) -> float:
    """Seen from above, a part of its box's height is its depth. It is taken to be as deep as it is wide."""
    sine = min(abs(outline.direction[2]), 0.9)
    own = outline.half_height**2 - (outline.half_width * sine) ** 2
    return math.sqrt(max(own, (0.2 * outline.half_height) ** 2) / (1 - sine**2))


def standing(outline: Outline, table: Table) -> Place | None:
    """Where it is if it stands on the table."""
    fall = _upright_half_height(outline) - outline.direction[2]
    if fall <= 0 or outline.viewpoint[2] <= 0:
        return None
    place = _place_at(outline, outline.viewpoint[2] / fall, STANDING_DOUBT, stands=True)
    return place if table.holds(place.position, MARGIN) else None


def held(outline: Outline, table: Table, radius: float = HELD_SIZE / 2) -> Place | None:
    """Where it is if its radius is known, provided that this is above the table or in the hands of somebody at it."""
    place = _place_at(outline, radius / outline.radius, SIZE_DOUBT, stands=False)
    return place if table.holds(place.position, 3 * MARGIN) and 0 < place.position[2] < HIGHEST else None


def standing_or_held(outline: Outline, table: Table) -> Place | None:
    """For something whose size is not known."""
    is_small = NEAREST * outline.radius < HELD_SIZE / 2
    return standing(outline, table) or (held(outline, table) if is_small else None)


def in_stereo(left: Outline, viewpoint: Vector, direction: Vector) -> Place | None:
    """With the other camera's ray to its middle."""
    distance, _, gap = triangulate(left.viewpoint, left.direction, viewpoint, direction)
    if distance <= 0 or gap > 0.03 * distance:
        return None
    place = _place_at(left, float(distance), STEREO_DOUBT, stands=False)
    return place if place.position[2] > -0.02 else None


def box_edges(box: Vector) -> Vectors:
    """The pixels for `Outline.of`, from left, top, right and bottom."""
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    return np.array([[left, y], [right, y], [x, top], [x, bottom]])
