"""`nico-gaze calibrate table`."""

import math
from dataclasses import dataclass, replace

from nico_gaze.calibration import table, workspace_edits
from nico_gaze.cli.common.board_views import BoardView, Gatherer, board_of
from nico_gaze.cli.common.inputs import is_live
from nico_gaze.cli.common.options import BoardOptions, Input, MaybeYaml, Setup
from nico_gaze.cli.common.saving import save_with_report, yaml_output
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

FIXED_VIEWS = 8  # taken from a live camera


@dataclass(kw_only=True)
class Command:
    given: Input
    setup: Setup
    pattern: BoardOptions
    output: MaybeYaml = None
    """By default the workspace itself"""
    at: tuple[float, float] | None = None
    """The x and y of the board's centre; by default the table's"""
    thickness: float = 0.0
    """Of the board, in metres"""
    fixed: bool = False
    """The head never moves: replace `neck` with `cameras`"""

    def run(self) -> None:
        camera_file, workspace_file = self.setup.needed()
        if self.setup.neck_degrees:
            raise GazeError("for a neck that stands still, `calibrate table` takes --fixed, and no angles")
        output, workspace = yaml_output(self.output or workspace_file), read_workspace(workspace_file)
        x, y = self.at or workspace.table.center
        if not (math.hypot(x, y) < 5 and 0 <= self.thickness < 0.2):
            raise GazeError("--at and --thickness are in metres")
        rig = Rig(read_lenses(camera_file, None), workspace if workspace.neck and not self.fixed else None, Settings())
        if rig.neck and Camera.LEFT not in rig.neck.neck.cameras:
            raise GazeError(f"{workspace_file}: neck.cameras needs a rough pose for `left` to start from")

        gatherer = Gatherer(self.given, board_of(self.pattern), rig, different=bool(rig.neck))
        seen = gatherer.gather(self._neck_needs if rig.neck else self._fixed_needs)
        lens, lying = rig.lenses[Camera.LEFT].resized(gatherer.sizes[Camera.LEFT]), lying_at(x, y, self.thickness)
        views = [table.TableView(view.corners[Camera.LEFT], view.joints) for view in seen]
        if rig.neck:
            fitted, report = table.calibrate_neck(views, lens, lying, rig.neck.neck)
            workspace = workspace_edits.with_neck(workspace, fitted)
        else:
            pose, report = table.calibrate_fixed(views, lens, lying)
            workspace = workspace_edits.with_fixed_camera(workspace, pose)
        where = f"The board's centre was taken to be at x = {x:g}, y = {y:g}."
        save_with_report(
            output, workspace, "table", replace(report, lines=[where, *report.lines]), lens, self.setup.workspace
        )

    def _neck_needs(self, views: list[BoardView], _: object) -> list[str]:
        return table.neck_needs([view.joints for view in views if view.joints is not None])

    def _fixed_needs(self, views: list[BoardView], _: object) -> list[str]:
        return ["more views"] if is_live(self.given.input) and len(views) < FIXED_VIEWS else []
