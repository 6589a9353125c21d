"""`nico-gaze calibrate objects`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from tyro.conf import Positional

from nico_gaze.calibration.clicks import Click
from nico_gaze.calibration.workspace_edits import with_clicked_object, with_object
from nico_gaze.capture import Shot
from nico_gaze.cli.common.inputs import open_input
from nico_gaze.cli.common.options import Input, MaybeYaml, Setup
from nico_gaze.cli.common.saving import save, yaml_output
from nico_gaze.defaults import Camera
from nico_gaze.drawing.calibration import ask_for_click
from nico_gaze.errors import GazeError
from nico_gaze.finding.named import searcher_for
from nico_gaze.geometry.arrays import Pixels, Vector
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Workspace, open_workspace, read_workspace
from nico_gaze.settings import Settings

Locator = Callable[[str, Pixels | None], Vector | None]  # from an id, and its pixel if that was typed


def _in_rviz(workspace: Workspace) -> Locator:
    from nico_gaze.nodes.listening import clicked_points

    clicks = clicked_points(workspace.frame)

    def locate(id: str, pixel: Pixels | None) -> Vector:
        print(f"With rviz's Publish Point, click the table where `{id}` stands.", flush=True)
        return next(clicks)

    return locate


def _first_placed(given: Input, rig: Rig) -> tuple[Shot, Pose]:
    captures = filter(None, map(rig.capture, islice(open_input(given, rig), 100)))
    capture = next((capture for capture in captures if Camera.LEFT in capture.poses.known), None)
    if capture is None:
        raise GazeError(f"{given.input}: the left camera's pose is not known; give the neck's joints, or use --rviz")
    return capture.shots[0], capture.poses.known[Camera.LEFT]


def _click(shot: Shot, camera: Pose, id: str, pixel: Pixels | None) -> Click:
    return Click(shot, camera, ask_for_click(shot.image, id) if pixel is None else pixel)


def _in_image(given: Input, rig: Rig, workspace: Workspace) -> Locator:
    shot, camera = _first_placed(given, rig)

    def locate(id: str, pixel: Pixels | None) -> Vector | None:
        return _click(shot, camera, id, pixel).point(workspace, id)

    return locate


@dataclass(kw_only=True)
class MaybeInput(Input):
    """One camera's images, unless the clicks come from rviz."""

    input: Positional[str] = ""
    """An image, a folder, a video, a bag, a device (/dev/video0), or ros:TOPIC"""


@dataclass(kw_only=True)
class Command:
    given: MaybeInput
    setup: Setup
    ids: tuple[str, ...]
    """In the order of the clicks; ID=COLUMN,ROW types the pixel instead"""
    rviz: bool = False
    """Take the clicks from rviz's Publish Point tool"""
    by_sight: bool = False
    """Keep what each looks like, not where it stands, so that it is found and followed"""
    output: MaybeYaml = None
    """By default the workspace itself"""

    def run(self) -> None:
        camera_file, workspace_file = self.setup.needed()
        if self.rviz == bool(self.given.input) or (self.rviz and self.by_sight):
            raise GazeError("give either an INPUT to click in, or --rviz; --by-sight needs an INPUT")
        output, workspace = yaml_output(self.output or workspace_file), read_workspace(workspace_file)
        rig = Rig(read_lenses(camera_file, None), open_workspace(workspace_file, self.setup.neck_degrees), Settings())
        workspace = self._learn(workspace, rig) if self.by_sight else self._place(workspace, rig)
        save(output, workspace, workspace_file)

    def _clicks(self) -> Iterator[tuple[str, Pixels | None]]:
        for entry in self.ids:
            typed = re.fullmatch(r"(.+)=(\d+\.?\d*),(\d+\.?\d*)", entry)
            yield (typed[1], np.array(typed.groups()[1:], float)) if typed else (entry, None)

    def _place(self, workspace: Workspace, rig: Rig) -> Workspace:
        locate = _in_rviz(workspace) if self.rviz else _in_image(self.given, rig, workspace)
        for id, pixel in self._clicks():
            point = locate(id, pixel)
            workspace = with_object(workspace, id, point)
            print("`{}` stands at x = {:.3f}, y = {:.3f}.".format(id, *np.asarray(point)))
        return workspace

    def _learn(self, workspace: Workspace, rig: Rig) -> Workspace:
        shot, camera = _first_placed(self.given, rig)
        searcher = searcher_for((), Settings())
        for id, pixel in self._clicks():
            looks = _click(shot, camera, id, pixel).looks(searcher, workspace.table, id)
            workspace = with_clicked_object(workspace, id, looks)
            print(f"`{id}` will be found by its looks.")
        return workspace
