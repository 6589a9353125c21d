"""How the robot would look at a target or at a person, by their names in a result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nico_gaze.attention.result import Result
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.aiming import Aim, Aimer
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Targets
from nico_gaze.scene.workspace import PERSON


class UnknownFrame(GazeError):
    """TF may yet bring it."""


def look_at(
    target: str, keep_face: bool, rig: Rig, objects: Targets, result: Result | None, needs_angles: bool = True
) -> Aim:
    """In the workspace's frame. No `target` means the primary person.

    `result` is the newest with people; before one, the seat counts.
    """
    if rig.workspace is None:
        raise GazeError("aiming needs a lab or a workspace")
    aimer, seat = Aimer(rig) if needs_angles or rig.workspace.neck else None, rig.workspace.seat
    faces = {f"{PERSON}{person.id}": person.origin for person in (result.people if result else ())}
    face = result.primary.origin if result and result.primary else seat.eyes if seat else None
    position = objects.position_of(target) if target else face
    position = faces.get(target) if position is None else position
    if position is None:
        raise GazeError(f"`{target}` is neither an object nor a person in view" if target else "nobody has been seen")
    aim = aimer.aim(position, face, keep_face) if aimer else Aim()
    return replace(aim, point=tuple(position.tolist()), frame_id=rig.frame_id)


def in_frame(aim: Aim, frame_id: str, rig: Rig, cameras: Mapping[Camera, Pose], stamps: Sequence[float]) -> Aim:
    """The frame's pose is taken at the first of `stamps` at which it is known. `cameras` are those of the last."""
    camera = rig.camera_of(frame_id)
    poses = [(rig.pose_of(frame_id, stamp), stamp) for stamp in stamps]
    if camera and camera in cameras:  # as the results place it, also where the caller gave the poses
        poses = [(cameras[camera], stamps[-1])]
    for pose, stamp in poses:
        if pose:
            point = pose.inverse().apply(np.array(aim.point))
            return replace(aim, point=tuple(point.tolist()), frame_id=frame_id, stamp=stamp)
    raise UnknownFrame(f"the frame `{frame_id}` is not known: publish TF from {rig.frame_id} to it")
