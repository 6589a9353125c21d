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
from nico_gaze.finding.board_pose import as_vector
from nico_gaze.finding.sheet import SHEET, find_sheet, lying_at
from nico_gaze.geometry.arrays import Angles, Image, Numbers
from nico_gaze.geometry.pose import Pose

T = TypeVar("T")

HEIGHTS = (0.05, 1.5)  # metres of a camera above the table
PITCHES, MAX_ROLL = (-20, 65), 12  # degrees, down and sideways, of a camera that can see a face across the table
MAX_HEADING = 50  # degrees by which the camera may look past the page's top
LEVEL_ROLL = 4  # degrees; among waved stills, only a sheet as level as this is believed to lie
MAX_DEPTH = 0.03  # metres by which a sheet may seem to be under the table
SAME_PLANE, SAME_ROLL = 0.006, 1.0  # metres and degrees by which two views of the table may differ
NECK_REACH = 0.15  # metres from a camera to the axis about which its head turns, at most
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


def is_head_turn(before: Pose, after: Pose, slack: float = 0.0) -> bool:
    """A head turns nearly in place. A sheet that is moved seems to carry the camera much further."""
    change = as_vector(before.inverse() @ after)
    return bool(np.linalg.norm(change[3:]) < slack + NECK_REACH * np.linalg.norm(change[:3]))


def _heights(sheet: Pose, over: Pose) -> Numbers:
    """Of a sheet's corners, above the plane that the camera is `over`."""
    return (over @ sheet).apply(SHEET.points)[:, 2]


def _lowest(sheets: Sequence[Pose], candidates: list[int]) -> list[int]:
    """A sheet that is carried in or lifted away may be level too, but it has another beneath it."""
    overs = {index: camera_over(sheets[index]) for index in candidates}

    def depth(over: Pose) -> float:
        others = (sheets[index] for index, other in overs.items() if not is_head_turn(over, other))
        return -min([0, *(_heights(sheet, over).min() for sheet in others)])

    depths = {index: depth(over) for index, over in overs.items()}
    return [index for index in candidates if depths[index] < min(depths.values()) + SAME_PLANE]


def _at_rest(views: Sequence[SheetView], sheets: Sequence[Pose]) -> list[int]:
    """The views that may show the table, since the sheet last lay for long."""
    overs = [camera_over(sheet) for sheet in sheets]
    level = [index for index, over in enumerate(overs) if is_level(over)]
    if not level:
        _, pitch, roll = attitude(overs[-1])
        if abs(pitch - 90) < 90 - PITCHES[1]:
            raise GazeError(f"the sheet faces the camera square-on, as in a hand or from straight above; {LAY_IT}")
        raise GazeError(f"the sheet is tilted by {abs(roll):.0f}° sideways, or the camera is not upright; {LAY_IT}")
    still = [index for index in level if not views[index].is_moving]
    if long := [index for index in still if views[index].rest >= LONG_REST]:
        return [index for index in still if index >= long[-1]]
    if len(level) == len(views):
        return still
    # The sheet was waved, so a view must earn its place: quite level, and with no other under the table.
    centres = np.array([sheet.position for sheet in sheets])
    return [
        index
        for index in still
        if is_level(overs[index], LEVEL_ROLL) and overs[index].apply(centres)[:, 2].min() > -MAX_DEPTH
    ]


def lying_view(views: Sequence[SheetView], sheets: Sequence[Pose], cameras: int) -> int:
    """Which view shows the table. `sheets` are in the left camera's frame, and `cameras` must all see it."""
    resting = _at_rest(views, sheets)
    if not resting:
        raise GazeError(f"the sheet is never seen at rest on the table; {LAY_IT}, and leave it for two seconds")
    lowest = [index for index in _lowest(sheets, resting) if len(views[index].corners) == cameras]
    if not lowest:
        raise GazeError("only one camera sees the sheet on the table; lay it where both do")
    if longest := min(max(views[index].rest for index in lowest), LONG_REST):
        best = max(index for index in lowest if views[index].rest >= longest / 2)
    else:
        rolls = {index: abs(attitude(camera_over(sheets[index]))[2]) for index in lowest}
        best = max(index for index in lowest if rolls[index] < min(rolls.values()) + SAME_ROLL)
    # A sheet that was then pushed along the table stays where it came to lie, however soon the input ends.
    last = len(views) - 1
    was_pushed = last in lowest and np.abs(_heights(sheets[last], camera_over(sheets[best]))).max() < SAME_PLANE
    return last if was_pushed else best
