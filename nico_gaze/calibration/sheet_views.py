"""What the cameras saw of the sheet, and which of those views show it lying on the table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import cv2
import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.sheet import find_sheet, lying_at
from nico_gaze.geometry.arrays import Angles, Image, Numbers
from nico_gaze.geometry.pose import Pose

T = TypeVar("T")

HEIGHTS = (0.05, 1.5)  # metres of a camera above the table
PITCHES, MAX_ROLL = (-20, 65), 12  # degrees, down and sideways, of a camera that can see a face across the table
MAX_HEADING = 50  # degrees by which the camera may look past the page's top
LEVEL_ROLL = 4  # degrees; among waved stills, only a sheet as level as this is believed to lie
MAX_DEPTH = 0.03  # metres by which a sheet may seem to be under the table
LONG_REST = 2.0  # seconds for which no hand holds a sheet still
NECK_TURN = math.radians(2)  # less is a neck that stood still
LAY_IT = "lay it flat on the table, with its text toward the robot"


@dataclass(frozen=True)
class SheetView:
    """One place of the sheet before the cameras."""

    corners: Mapping[Camera, Corners]  # of the cameras that saw it
    joints: Angles | None = None
    rest: float = 0.0  # seconds for which nothing moved
    is_moving: bool = False  # a stream's frame that is unlike both of its neighbours
    name: str = "the image"
    jpegs: Mapping[Camera, Numbers] = field(default_factory=dict)  # a long recording's images would fill the memory

    @classmethod
    def of(cls, images: Mapping[Camera, Image], joints: Angles | None = None) -> "SheetView":
        corners = {camera: found for camera, image in images.items() if (found := find_sheet(image))}
        return cls(corners, joints, jpegs=as_jpegs(images))

    def image(self, camera: Camera) -> Image:
        return np.asarray(cv2.imdecode(self.jpegs[camera], cv2.IMREAD_COLOR))


def as_jpegs(images: Mapping[Camera, Image]) -> dict[Camera, Numbers]:
    return {camera: cv2.imencode(".jpg", image)[1] for camera, image in images.items()}


def evenly(items: Sequence[T], most: int) -> list[T]:
    return [items[index] for index in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def neck_has_turned(views: Sequence[SheetView]) -> bool:
    joints = [view.joints for view in views if view.joints is not None]
    return bool(joints and np.ptp(joints, axis=0).max() > NECK_TURN)


def camera_over(sheet: Pose) -> Pose:
    """From the sheet in a camera's frame to the camera in a table's frame, whose origin is the page's centre."""
    return lying_at(0, 0) @ sheet.inverse()


def attitude(camera: Pose) -> Angles:
    """Heading to the left, pitch down and roll, in degrees."""
    right, down, forward = camera.rotation.T
    heading = math.atan2(right[0], -right[1])
    return np.degrees([heading, math.atan2(-forward[2], -down[2]), math.asin(np.clip(right[2], -1, 1))])


def is_level(camera: Pose, max_roll: float = MAX_ROLL) -> bool:
    """Whether the sheet's plane could be the table, for a camera that is about upright."""
    _, pitch, roll = attitude(camera)
    return bool(
        HEIGHTS[0] < camera.position[2] < HEIGHTS[1] and PITCHES[0] < pitch < PITCHES[1] and abs(roll) < max_roll
    )


def check_heading(cameras: Sequence[Pose]) -> None:
    """A neck may be turned aside, or the sheet lie aside, so both must speak against it."""
    headings = [abs(attitude(camera)[0]) for camera in cameras]
    bearings = [abs(math.degrees(math.atan2(-camera.position[1], -camera.position[0]))) for camera in cameras]
    heading, bearing = np.median(headings), np.median(bearings)
    if min(heading, bearing) > MAX_HEADING or heading > 70:
        fault = "upside down" if heading > 135 else "sideways"
        raise GazeError(f"the sheet lies {fault}; turn it so that its line of text is toward the robot")


def lying_view(views: Sequence[SheetView], sheets: Sequence[Pose], cameras: int) -> int:
    """Which view shows the table. `sheets` are in the left camera's frame, and `cameras` must all see it."""
    overs = [camera_over(sheet) for sheet in sheets]
    level = [index for index, over in enumerate(overs) if is_level(over)]
    if not level:
        _, pitch, roll = attitude(overs[-1])
        if abs(pitch - 90) < 90 - PITCHES[1]:
            raise GazeError(f"the sheet faces the camera square-on, as in a hand or from straight above; {LAY_IT}")
        raise GazeError(f"the sheet is tilted by {abs(roll):.0f}° sideways, or the camera is not upright; {LAY_IT}")
    is_waved = len(level) < len(views)
    candidates = [index for index in level if not views[index].is_moving]
    centres = np.array([sheet.position for sheet in sheets])
    # No sheet is ever under the table. But a head that moved between views can make it seem so.
    lowest = [
        index
        for index in candidates
        if views[index].rest >= LONG_REST
        or (is_level(overs[index], LEVEL_ROLL) and overs[index].apply(centres)[:, 2].min() > -MAX_DEPTH)
    ]
    if lowest or is_waved:
        candidates = lowest
    if not candidates:
        raise GazeError(f"the sheet is never seen at rest on the table; {LAY_IT}, and leave it for two seconds")
    candidates = [index for index in candidates if len(views[index].corners) == cameras]
    if not candidates:
        raise GazeError("only one camera sees the sheet on the table; lay it where both do")
    longest = min(max(views[index].rest for index in candidates), LONG_REST)
    candidates = [index for index in candidates if views[index].rest >= longest / 2]
    if is_waved and not longest:
        return min(candidates, key=lambda index: abs(attitude(overs[index])[2]))
    return candidates[-1]
