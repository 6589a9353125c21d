"""`nico-gaze check`."""

import math
import sys
from dataclasses import dataclass

from nico_gaze.calibration.drift import Drift, drift_of
from nico_gaze.calibration.sheet_views import SheetView
from nico_gaze.calibration.survey import check_eyes, find_table
from nico_gaze.cli.common.options import Setup, StereoInput
from nico_gaze.cli.common.sheet_input import gather_sheet
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import SheetPlace, open_workspace
from nico_gaze.settings import Settings

CAVEAT = "Height, tilt and zoom are true wherever the sheet lies; the rest only if it lies where it lay at set-up."
LOOK = 1.0  # seconds
DRIFTED, UNDECIDED = 1, 3  # exit codes


def _describe(camera: Camera, drift: Drift, has_place: bool) -> None:
    print(f"The {camera} camera:")
    print(f"  height {100 * drift.height:+.1f} cm, tilt {math.degrees(drift.tilt):.1f}°, zoom {drift.zoom:+.1%}")
    if has_place:
        print(f"  sideways {100 * drift.shift:.1f} cm, heading {math.degrees(drift.heading):+.1f}°")


def _verdict(drifts: list[Drift], has_place: bool) -> tuple[int, str]:
    again = "Run `nico-gaze setup` again."
    if any(drift.is_certain for drift in drifts):
        return DRIFTED, f"The lab has drifted. {again}"
    if not has_place:
        return 0, "Height, tilt and zoom hold. This lab was not set up with the sheet, so the rest cannot be checked."
    if all(drift.is_turn for drift in drifts):
        return DRIFTED, f"The lab has drifted: the camera has turned sideways. {again}"
    if any(drift.is_sideways for drift in drifts):
        return UNDECIDED, (
            "Height, tilt and zoom hold, but either the robot or the sheet has moved along the table. If the sheet "
            "lies where it lay at set-up, run `nico-gaze setup` again."
        )
    return 0, "The lab holds."


@dataclass(kw_only=True)
class Command:
    given: StereoInput
    setup: Setup

    def run(self) -> None:
        camera_file, workspace_file = self.setup.needed()
        lenses = read_lenses(camera_file, self.setup.right_camera)
        if self.given.right and Camera.RIGHT not in lenses:
            raise GazeError("--right needs a lab that was set up with both cameras")
        workspace = open_workspace(workspace_file, self.setup.neck_degrees)
        assert workspace
        rig = Rig(lenses, workspace, Settings())
        seen = gather_sheet(self.given, rig, LOOK, whole=False)
        views = [view for view in seen.views() if not view.is_moving]
        if not views:
            raise GazeError(f"{self.given.input}: the sheet never rests; lay it on the table for a second")
        lenses = {camera: lenses[camera].resized(size) for camera, size in seen.sizes.items()}
        known = {camera: [lens] for camera, lens in lenses.items()}
        view = views[find_table(views, seen.sizes, known)[1][0] if len(views) > 1 else 0]

        drifts = {}
        for camera, corners in view.corners.items():
            stored = self._stored(rig, view, camera)
            drifts[camera] = drift_of(corners, lenses[camera], stored, workspace.sheet or SheetPlace(center=(0, 0)))
        if len(drifts) == 2:
            check_eyes(drifts[Camera.LEFT].camera.inverse() @ drifts[Camera.RIGHT].camera)
        for camera, drift in drifts.items():
            _describe(camera, drift, bool(workspace.sheet))
        if workspace.sheet:
            print(CAVEAT)
        code, verdict = _verdict(list(drifts.values()), bool(workspace.sheet))
        print(verdict)
        if code:
            sys.exit(code)

    def _stored(self, rig: Rig, view: SheetView, camera: Camera) -> Pose:
        assert rig.workspace
        poses = rig.workspace.fixed_poses
        if rig.neck:
            if view.joints is None:
                raise GazeError(f"{self.given.input}: this lab has a neck; give its joints, or --neck-degrees")
            poses = rig.neck.neck.camera_poses(view.joints)
        if camera not in poses:
            raise GazeError(f"the workspace does not place the {camera} camera, so there is nothing to check")
        return poses[camera]
