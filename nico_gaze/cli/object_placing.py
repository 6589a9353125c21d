"""What `nico-gaze calibrate objects` does."""

import re
from argparse import Namespace
from collections.abc import Callable
from itertools import islice

import numpy as np
from pydantic import ValidationError

from nico_gaze.attention.workspace import Workspace, read_workspace
from nico_gaze.calibration.workspace_edits import height_of_centre, with_object
from nico_gaze.cli.inputs import open_inputs
from nico_gaze.cli.saving import save, yaml_output
from nico_gaze.defaults import MAX_POSE_AGE
from nico_gaze.drawing.calibration import ask_for_click
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import Array
from nico_gaze.geometry.neck import NeckHistory
from nico_gaze.geometry.rays import meet_plane
from nico_gaze.yaml_files import first_problem

Locator = Callable[[str, Array | None], Array | None]  # from an id, and its pixel if that was typed


def _in_rviz(workspace: Workspace) -> Locator:
    from nico_gaze.nodes.listening import clicked_points

    clicks = clicked_points(workspace.frame)

    def locate(id: str, pixel: Array | None) -> Array:
        print(f"With rviz's Publish Point, click the table where `{id}` stands.", flush=True)
        return next(clicks)

    return locate


def _in_image(options: Namespace, workspace: Workspace) -> Locator:
    lens, neck = read_lens(options.camera), NeckHistory(workspace.neck.kinematics) if workspace.neck else None
    for frames in islice(open_inputs(options, {"left": lens}, neck), 100):
        frame = frames["left"]
        if camera := (neck.camera_poses(frame.stamp, MAX_POSE_AGE) if neck else workspace.fixed_poses).get("left"):
            break
    else:
        raise GazeError(f"{options.input}: the left camera's pose is not known; give the neck's joints, or use --rviz")
    lens = lens.resized((frame.image.shape[1], frame.image.shape[0]))

    def locate(id: str, pixel: Array | None) -> Array | None:
        ray = camera.rotation @ lens.unproject(ask_for_click(frame.image, id) if pixel is None else pixel)
        return meet_plane(camera.position - [0, 0, height_of_centre(workspace, id)], ray)

    return locate


def calibrate_objects(options: Namespace) -> None:
    if options.rviz == bool(options.input):
        raise GazeError("give either an INPUT to click in, or --rviz")
    output, workspace = yaml_output(options), read_workspace(options.workspace)
    locate = _in_rviz(workspace) if options.rviz else _in_image(options, workspace)
    for entry in options.ids:
        typed = re.fullmatch(r"(.+)=(\d+\.?\d*),(\d+\.?\d*)", entry)
        id, pixel = (typed[1], np.array(typed.groups()[1:], float)) if typed else (entry, None)
        try:
            workspace = with_object(workspace, id, point := locate(id, pixel))
        except ValidationError as error:
            raise GazeError(f"`{id}`: {first_problem(error)}") from error
        print("`{}` stands at x = {:.3f}, y = {:.3f}.".format(id, *np.asarray(point)))
    save(output, workspace)
