"""What becomes of the objects' places when a lab is set up again, and its sheet lies otherwise than before."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.calibration.sheet_views import attitude
from nico_gaze.defaults import ROBOT
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import TableObject, Workspace

SAME_PLACE, SAME_ANGLE = 0.02, 2.0  # metres and degrees
MOST_NAMES = 5


@dataclass(frozen=True)
class KeptPlaces:
    workspace: Workspace
    unchecked: tuple[str, ...] = ()  # the ids whose places somebody should check
    remark: str = ""


def _on_table(camera: Pose) -> Pose:
    """Its foot and its heading."""
    heading = Rotation.from_euler("z", attitude(camera)[0], degrees=True)
    return Pose(heading.as_matrix(), camera.position * [1, 1, 0])


def _carried_object(thing: TableObject, move: Pose) -> TableObject:
    pose = move @ Pose.from_quaternion(thing.position, thing.orientation)
    changes = {"position": tuple(pose.position.round(4).tolist())}
    if "orientation" in thing.model_fields_set or thing.size[0] != thing.size[1]:
        changes["orientation"] = tuple(pose.quaternion.round(6).tolist())
    return thing.model_copy(update=changes)


def _carried(workspace: Workspace, move: Pose) -> Workspace:
    def moved(point: tuple[float, ...]) -> tuple[float, ...]:
        in_space = move.apply(np.array([*point, 0.0][:3]))
        return tuple(in_space[: len(point)].round(4).tolist())

    seat, robot, table = workspace.seat, workspace.robot, workspace.table
    if robot and robot.position and not robot.frame:
        robot = robot.model_copy(update={"position": moved(robot.position)})
    changes = {
        "objects": tuple(thing if thing.frame else _carried_object(thing, move) for thing in workspace.objects),
        "seat": seat and seat.model_copy(update={"center": moved(seat.center)}),
        "table": table.model_copy(update={"center": moved(table.center)}),
        "robot": robot,
    }
    return workspace.model_copy(update=changes)


def kept_places(workspace: Workspace, before: Pose | None, now: Pose, is_followed: bool) -> KeptPlaces:
    """`before` is the left camera by the earlier lab, and `now` by the sheet.

    The two differ if either the camera or the sheet has moved. Only if the camera `is_followed` by the room is it
    known that the sheet has, and then the places are carried into its frame.
    """
    ids = [thing.id for thing in workspace.objects if not thing.frame]
    ids += [ROBOT] * bool(workspace.robot and not workspace.robot.frame)
    if not ids:
        return KeptPlaces(workspace)
    names = ", ".join(ids[:MOST_NAMES]) + " and more" * (len(ids) > MOST_NAMES)
    change = "The earlier lab did not place the camera"
    if before:
        shift = math.dist(before.position[:2], now.position[:2])
        turn, *tilts = np.abs(attitude(before) - attitude(now)).tolist()
        if shift < SAME_PLACE and turn < SAME_ANGLE:
            return KeptPlaces(workspace)
        if is_followed and max(tilts) < SAME_ANGLE:
            remark = f"The sheet lies {turn:.0f}° from before, so the positions of {names} are carried over to it."
            return KeptPlaces(_carried(workspace, _on_table(now) @ _on_table(before).inverse()), tuple(ids), remark)
        change = f"The camera is {100 * shift:.0f} cm and {turn:.0f}° from where the earlier lab had it"
    remark = (
        f"{change}. The positions of {names} are kept as they were, and are right only if the sheet lies square in "
        "their frame; check them, or measure them with `calibrate objects`."
    )
    return KeptPlaces(workspace, tuple(ids), remark)
