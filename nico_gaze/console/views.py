"""The picture and the table from above, with their marks, as the page draws them."""

import base64
from typing import Any

import cv2
import numpy as np

from nico_gaze.attention.result import Result
from nico_gaze.capture import Shot
from nico_gaze.drawing import marks
from nico_gaze.geometry.arrays import Pixels, Vectors
from nico_gaze.scene.workspace import ROBOT, Workspace

LONGEST_SIDE, JPEG_QUALITY = 960, 75
FACE_RADIUS = 1.6  # distances between the pupils

Json = dict[str, Any]


def _numbers(pixels: Pixels) -> list[Any]:
    return list(pixels.round(1).tolist())


def _hand(id: int, mark: marks.HandMark) -> Json:
    return {
        "id": id,
        "bones": [_numbers(bone) for bone in mark.bones],
        "ray": _numbers(mark.ray),
        "centre": _numbers(mark.centre),
        "radius": round(mark.radius, 1),
    }


def _no_marks() -> Json:
    return {"objects": [], "gazes": [], "hands": [], "faces": []}


def _marks(result: Result, project: marks.Projection) -> Json:
    objects = [
        {**vars(one), "centre": _numbers(one.centre), "radius": round(one.radius, 1)}
        for one in marks.object_marks(result, project)
    ]
    gazes = {person.id: marks.gaze_mark(person, project) for person in result.people}
    rays = [{"id": id, "ray": _numbers(gaze.ray), "spread": _numbers(gaze.spread)} for id, gaze in gazes.items()]
    hands = [_hand(hand.id, mark) for hand in result.hands if (mark := marks.hand_mark(hand, result, project))]
    return {"objects": objects, "gazes": rays, "hands": hands}


def picture_view(shot: Shot, result: Result) -> Json:
    """In the pixels of a smaller copy of the shot."""
    height, width = shot.image.shape[:2]
    scale = LONGEST_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    _, jpeg = cv2.imencode(".jpg", cv2.resize(shot.image, size), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    view: Json = {"jpeg": base64.b64encode(jpeg.data).decode(), "size": size, **_no_marks()}
    if project := marks.through_camera(shot, result, scale):
        view |= _marks(result, project)
        for person in result.people:
            radius = round(FACE_RADIUS * scale * float(person.eye_pixels), 1)
            for centre in marks.drawable(project(person.origin[None])):
                view["faces"].append({"id": person.id, "centre": _numbers(centre), "radius": radius})
    return view


def _from_above(points: Vectors) -> Pixels:
    return 100 * points[..., :2]


def table_view(workspace: Workspace, result: Result | None) -> Json:
    """In centimetres of the table's frame."""
    seat = workspace.seat
    view: Json = {
        "centre": _numbers(100 * np.array(workspace.table.center)),
        "size": _numbers(100 * np.array(workspace.table.size)),
        "seat": seat and {"centre": _numbers(100 * np.array(seat.center)), "radius": 100 * seat.radius},
        "robot": None,
        **_no_marks(),
    }
    if result is None or not result.located:
        return view
    if (robot := result.targets.position_of(ROBOT)) is not None:
        is_attended = any(person.eye_contact for person in result.people)
        centre, radius = _numbers(_from_above(robot)), 100 * marks.ROBOT_RADIUS
        view["robot"] = {"id": ROBOT, "centre": centre, "radius": radius, "is_attended": is_attended}
    for person in result.people:
        centre = _numbers(_from_above(marks.head_centre(person)))
        view["faces"].append({"id": person.id, "centre": centre, "radius": 100 * marks.HEAD_RADIUS})
    return view | _marks(result, _from_above)
