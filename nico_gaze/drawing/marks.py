"""Where a result's objects, faces, hands and rays lie in a picture. The overlay and the console both draw these."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.table import ellipse
from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Pixels, Vector, Vectors
from nico_gaze.geometry.lens import lens_at_zoom
from nico_gaze.perception.hands.joints import BONES
from nico_gaze.scene.hands import Gesture, HandResult

Projection = Callable[[Vectors], Pixels]  # from the result's frame

FREE_RAY = 0.3  # metres drawn of a ray that meets nothing
RING = 0.7  # an object's radius, over its largest side
HEAD_RADIUS, ROBOT_RADIUS = 0.08, 0.06  # metres, from above
VERBS = {
    Gesture.POINTING: "points at",
    Gesture.REACHING: "reaches for",
    Gesture.TOUCHING: "touches",
    Gesture.HOLDING: "holds",
}


@dataclass(frozen=True)
class ObjectMark:
    id: str  # empty for a thing without a name
    centre: Pixels
    radius: float
    is_attended: bool
    is_hand_target: bool


@dataclass(frozen=True)
class GazeMark:
    ray: Pixels
    spread: Pixels  # the outline of where it may meet the table; empty if it does not


@dataclass(frozen=True)
class HandMark:
    bones: list[Pixels]  # the two ends of each
    ray: Pixels  # empty unless it points
    centre: Pixels
    radius: float  # half the side of a square around all joints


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
    hand_targets = {hand.target for hand in result.hands}
    sideways = np.array([[0, RING * max(thing.size), 0] for thing in things.each])
    centres, edges = project(things.positions), project(things.positions + sideways)
    radii = np.linalg.norm(edges - centres, axis=1).tolist()
    return [
        ObjectMark(thing.id, centre, radius, thing.name in attended, thing.name in hand_targets)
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


def hand_in_words(hand: HandResult) -> str:
    if hand.gesture is Gesture.RESTING:
        return "rests"
    means_nothing = hand.probabilities.get(None, 1.0) >= 0.5
    return f"{VERBS[hand.gesture]} {hand.target or ('no known object' if means_nothing else 'something')}"


def pointing_end(hand: HandResult, result: Result) -> Vector | None:
    """Along the finger, also where that misses its target: as far as the target lies, and not below the table."""
    if hand.gesture is not Gesture.POINTING:
        return None
    target = result.targets.position_of(hand.target) if hand.target else None
    length = FREE_RAY if target is None else float(np.linalg.norm(target - hand.fingertip))
    if result.located and hand.direction[2] < 0:
        length = min(length, max(hand.fingertip[2], 0.0) / -hand.direction[2])
    return hand.fingertip + length * hand.direction


def hand_mark(hand: HandResult, result: Result, project: Projection) -> HandMark | None:
    """None if the lens shows none of it."""
    joints = project(hand.joints)
    if not len(shown := drawable(joints)):
        return None
    bones = [ends for bone in BONES if len(ends := drawable(joints[list(bone)])) == 2]
    end = pointing_end(hand, result)
    ray = np.empty((0, 2)) if end is None else drawable(project(np.linspace(hand.fingertip, end, 16)))
    centre = (shown.min(0) + shown.max(0)) / 2
    return HandMark(bones, ray, centre, float(np.abs(shown - centre).max()))
