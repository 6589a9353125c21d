"""The camera's image with gazes and hands drawn on it, beside a top view of the table."""

import itertools

import cv2
import numpy as np

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.capture import Shot
from nico_gaze.drawing import marks
from nico_gaze.geometry.arrays import Image, Pixels, Vectors
from nico_gaze.scene.hands import Gesture
from nico_gaze.scene.workspace import ROBOT, Table

Colour = tuple[int, int, int]

HEIGHT = 540
PRIMARY, OTHER, UNUSABLE = (0, 200, 255), (255, 190, 80), (160, 160, 160)
OBJECT, ATTENDED, TABLE = (235, 235, 235), (90, 255, 90), (62, 78, 96)
HAND = (230, 130, 255)


def _line(canvas: Image, pixels: Pixels, colour: Colour, thickness: int = 2) -> None:
    sixteenths = marks.drawable(pixels) * 16
    cv2.polylines(canvas, [sixteenths.astype(np.int32)], False, colour, thickness, cv2.LINE_AA, shift=4)


def _ring(canvas: Image, centre: Pixels, radius: float, colour: Colour, thickness: int = 2) -> None:
    turn = np.linspace(0, 2 * np.pi, 25)
    _line(canvas, centre + radius * np.stack([np.cos(turn), np.sin(turn)], 1), colour, thickness)


def _label(canvas: Image, text: str, centre: Pixels, colour: Colour, scale: float = 0.45) -> None:
    if (np.abs(centre) < 1e5).all():
        width = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)[0][0]
        x, y = int(centre[0] - width / 2), int(centre[1])
        # Shifted copies make the outline. A thicker pen would not: OpenCV 5 takes it for a bold, wider font.
        for corner in itertools.product((x - 1, x + 1), (y - 1, y + 1)):
            cv2.putText(canvas, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), 1, cv2.LINE_AA)
        cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)


def _colour(person: PersonResult) -> Colour:
    return UNUSABLE if not person.eyes_usable else PRIMARY if person.primary else OTHER


def _draw_hands(canvas: Image, to_pixels: marks.Projection, result: Result, with_words: bool) -> None:
    for hand in result.hands:
        if (mark := marks.hand_mark(hand, result, to_pixels)) is None:
            continue
        for colour, thickness in (((0, 0, 0), 3), (HAND, 2)):  # an outline, because pink hardly shows on skin
            for line in (*mark.bones, mark.ray):
                _line(canvas, line, colour, thickness)
        if with_words and hand.gesture is not Gesture.RESTING:
            words = f"{hand.person or 'a hand'}: {marks.hand_in_words(hand)}"
            words += f" {hand.probability:.0%}" if hand.target else ""
            half = cv2.getTextSize(words, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)[0][0] / 2 + 2
            above = mark.centre - [0, mark.radius + 8]
            # A hand often comes in at the picture's edge.
            _label(canvas, words, np.clip(above, [half, 16], [canvas.shape[1] - half, HEIGHT - 8]), HAND, 0.5)


def _draw_scene(canvas: Image, to_pixels: marks.Projection, result: Result) -> None:
    for thing in marks.object_marks(result, to_pixels):
        radius = max(thing.radius, 4)
        colour, thickness = (ATTENDED, 3) if thing.is_attended else (OBJECT, 1)
        _ring(canvas, thing.centre, radius, colour, thickness)
        if thing.is_hand_target:
            _ring(canvas, thing.centre, radius + 4, HAND)
        _label(canvas, thing.id, thing.centre + np.array([0, radius + 14]), colour, 0.4)
    for person in result.people:
        gaze = marks.gaze_mark(person, to_pixels)
        _line(canvas, gaze.ray, _colour(person))
        _line(canvas, gaze.spread, _colour(person), 1)
        if len(gaze.ray):
            _ring(canvas, gaze.ray[-1], 2, _colour(person), 3)


def _top_view(result: Result, table: Table) -> Image:
    """As the robot would draw it: x up the picture, y to the left."""
    canvas = np.full((HEIGHT, HEIGHT * 4 // 5, 3), 32, np.uint8)
    low, high = table.center - np.array(table.size) / 2, table.center + np.array(table.size) / 2
    scale = min(HEIGHT / (table.size[0] + 0.8), canvas.shape[1] / (table.size[1] + 0.1))
    middle = table.center + np.array([0.15, 0])

    def to_pixels(points: Vectors) -> Pixels:
        return (np.array(canvas.shape[:2]) / 2 - (points[..., :2] - middle) * scale)[..., ::-1]

    cv2.rectangle(canvas, to_pixels(low).astype(int).tolist(), to_pixels(high).astype(int).tolist(), TABLE, -1)
    if not result.located:
        _label(canvas, "no table result: camera pose or lens unknown", np.array([canvas.shape[1] / 2, 30]), OBJECT)
        return canvas
    if (robot := result.targets.position_of(ROBOT)) is not None:
        colour = ATTENDED if any(person.eye_contact for person in result.people) else OBJECT
        _ring(canvas, to_pixels(robot), marks.ROBOT_RADIUS * scale, colour)
        _label(canvas, ROBOT, to_pixels(robot) + np.array([0, marks.ROBOT_RADIUS * scale + 16]), colour)
    for person in result.people:
        _ring(canvas, to_pixels(marks.head_centre(person)), marks.HEAD_RADIUS * scale, _colour(person))
    _draw_scene(canvas, to_pixels, result)
    _draw_hands(canvas, to_pixels, result, with_words=False)
    return canvas


def draw_overlay(shot: Shot, result: Result, table: Table | None) -> Image:
    image = shot.image
    scale = HEIGHT / image.shape[0]
    canvas = cv2.resize(image, (2 * max(round(image.shape[1] * scale / 2), 1), HEIGHT))
    if to_pixels := marks.through_camera(shot, result, scale):
        _draw_scene(canvas, to_pixels, result)
        _draw_hands(canvas, to_pixels, result, with_words=True)
        for person in result.people:
            eyes = to_pixels(person.origin)
            reach = scale * person.eye_pixels
            for side in (-1, 1):
                _ring(
                    canvas,
                    to_pixels(person.origin + person.head_rotation @ [0.01, side * 0.032, 0]),
                    0.3 * reach,
                    _colour(person),
                    1,
                )
            answer = f"{person.attended} {person.probability:.0%}" if person.attended else person.state.in_words
            _label(canvas, f"{person.id}: {answer}", eyes - [0, min(1.9 * reach, eyes[1] - 16)], _colour(person), 0.6)
    return canvas if table is None else cv2.hconcat([canvas, _top_view(result, table)])
