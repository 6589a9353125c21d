"""Where the objects, faces and rays of a result lie in a picture. The overlay and the console both draw these."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.table import ellipse
from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Pixels, Vector, Vectors
from nico_gaze.geometry.lens import lens_at_zoom

Projection = Callable[[Vectors], Pixels]  # from the result's frame

FREE_RAY = 0.3  # metres drawn of a ray that meets nothing
RING = 0.7  # an object's radius, over its largest side
HEAD_RADIUS, ROBOT_RADIUS = 0.08, 0.06  # metres, from above


@dataclass(frozen=True)
class ObjectMark:
    id: str  # empty for a thing without a name
    centre: Pixels
    radius: float
    is_attended: bool


@dataclass(frozen=True)
class GazeMark:
    ray: Pixels
    spread: Pixels  # the outline of where it may meet the table; empty if it does not


def drawable(pixels: Pixels) -> Pixels:
    """Without the points that a lens cannot show."""
    return pixels[(np.abs(pixels) < 1e5).all(1)]


def through_camera(shot: Shot, result: Result, scale: float = 1.0) -> Projection | None:
    """Into the shot's image at `scale` times its size. None if the result does not place its camera."""
    if shot.camera not in result.cameras:
        return None
    correction = result.corrections.get(shot.camera)
    lens = lens_at_zoom(shot.lens, correction.zoom / shot.zoom if correction else 1)
    to_camera = result.cameras[shot.camera].inverse()
    return lambda points: (lens.project(to_camera.apply(points)) + 0.5) * scale - 0.5


def head_centre(person: PersonResult) -> Vector:
    return person.origin - 0.07 * person.head_rotation[:, 0]


def object_marks(result: Result, project: Projection) -> list[ObjectMark]:
    things = result.scene + result.unnamed
    if not things.each:
        return []
    attended = {person.attended for person in result.people}
    sideways = np.array([[0, RING * max(thing.size), 0] for thing in things.each])
    centres, edges = project(things.positions), project(things.positions + sideways)
    radii = np.linalg.norm(edges - centres, axis=1).tolist()
    return [
        ObjectMark(thing.id, centre, radius, thing.name in attended)
        for thing, centre, radius in zip(things.each, centres, radii, strict=True)
        if radius < 1e5  # and not NaN
    ]


def gaze_mark(person: PersonResult, project: Projection) -> GazeMark:
    end = person.origin + FREE_RAY * person.direction if person.table_point is None else person.table_point
    ray = project(np.linspace(person.origin, end, 16))
    if person.table_point is None or person.table_covariance is None:
        return GazeMark(drawable(ray), np.empty((0, 2)))
    spread = project(ellipse(person.table_point, person.table_covariance))
    return GazeMark(drawable(ray), drawable(spread))
