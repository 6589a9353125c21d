"""`nico-gaze calibrate stereo`."""

from dataclasses import dataclass

from nico_gaze.calibration import stereo, workspace_edits
from nico_gaze.cli.common.board_views import Gatherer, board_of
from nico_gaze.cli.common.options import BoardOptions, MaybeYaml, Setup, StereoInput
from nico_gaze.cli.common.saving import save_with_report, yaml_output
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings


@dataclass(kw_only=True)
class Command:
    given: StereoInput
    setup: Setup
    pattern: BoardOptions
    output: MaybeYaml = None
    """By default the workspace itself"""

    def run(self) -> None:
        camera_file, workspace_file = self.setup.needed()
        if not (self.given.right and self.setup.right_camera):
            raise GazeError("`calibrate stereo` needs --right and --right-camera")
        output, workspace = yaml_output(self.output or workspace_file), read_workspace(workspace_file)
        lenses = read_lenses(camera_file, self.setup.right_camera)
        gatherer = Gatherer(self.given, board_of(self.pattern), Rig(lenses, None, Settings()))
        views = gatherer.gather(lambda views, _: stereo.needs(len(views)))
        pair = [lens.resized(gatherer.sizes[camera]) for camera, lens in lenses.items()]
        corners = [(view.corners[Camera.LEFT], view.corners[Camera.RIGHT]) for view in views]
        right, report = stereo.calibrate_stereo(corners, pair, self.pattern.square)
        save_with_report(
            output, workspace_edits.with_stereo(workspace, right), "stereo", report, pair[1], self.setup.workspace
        )
