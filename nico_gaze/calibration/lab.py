"""From a survey to a lab's files, keeping what an earlier lab had."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nico_gaze import labs
from nico_gaze.calibration.background import background_of
from nico_gaze.calibration.kept_places import SAME_PLACE
from nico_gaze.calibration.neck import NICO_NECK, section_of
from nico_gaze.calibration.sheet_views import is_head_turn
from nico_gaze.calibration.survey import LEAST_FOCAL_SIGMA, Survey
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.camera_file import CameraFile, read_lens
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.background_file import BACKGROUND_FILE
from nico_gaze.scene.workspace import Seat, SheetPlace, Table, Workspace, placements, read_workspace
from nico_gaze.yaml_files import as_edit_of, as_yaml, back_up, parse_yaml

FILES = (labs.LEFT, labs.RIGHT, labs.WORKSPACE, BACKGROUND_FILE)
# Metres, from under the cameras.
TABLE_BEHIND, TABLE_AHEAD, TABLE_WIDTH, BEYOND_SHEET = 0.1, 0.7, 1.2, 0.2
SEAT_BEYOND_TABLE, SEAT_RADIUS = 0.2, 0.75

HEADER = """\
# Made by `nico-gaze setup`, which keeps your changes when it is run again. Lengths are in metres.
# x points away from the robot, y to its left, and z up from the table. `table` and `seat` are generous guesses.
"""
EXAMPLE = """\
# To have objects found by sight, name them like this, without the # signs:
# named_objects:
# - {id: mug, looks_like: red mug}
# - {id: ball, looks_like: green ball}
"""


@dataclass(frozen=True)
class EarlierLab:
    """What a folder holds before it is set up."""

    workspace: Workspace | None = None
    lenses: Mapping[Camera, Lens] = field(default_factory=dict)
    file: Path | None = None  # the workspace's
    followed: Pose | None = None  # the left camera now, if a running pipeline follows it by the room

    @classmethod
    def read(cls, folder: Path, workspace_file: Path | None = None) -> "EarlierLab":
        """A `workspace_file` stands in for the folder's own."""
        if folder.exists() and not folder.is_dir():
            raise GazeError(f"{folder}: is a file, but a lab is a folder")
        lenses = {}
        for camera, name in labs.LENS_FILES.items():
            with suppress(GazeError):  # a lens that is missing or damaged is about to be replaced
                lenses[camera] = read_lens(folder / name)
        file = workspace_file or folder / labs.WORKSPACE
        return cls(read_workspace(file), lenses, file) if workspace_file or file.exists() else cls(None, lenses)

    def full_lens(self, camera: Camera, size: tuple[int, int]) -> Lens | None:
        """A lens that is better known than one view could make it."""
        lens = self.lenses.get(camera)
        if lens is None or lens.trust is not Trust.CALIBRATED or lens.focal_sigma >= LEAST_FOCAL_SIGMA:
            return None
        return lens.resized(size) if lens.size[0] * size[1] == lens.size[1] * size[0] else None

    def left_camera(self, joints: Numbers | None) -> Pose | None:
        if self.workspace and self.workspace.neck:
            return self.workspace.neck.kinematics.camera_poses(np.zeros(2) if joints is None else joints).get(
                Camera.LEFT
            )
        return self.workspace.fixed_poses.get(Camera.LEFT) if self.workspace else None


def _foot(survey: Survey) -> Numbers:
    return np.mean([pose.position[:2] for pose in survey.cameras.values()], 0)


def _has_stayed(survey: Survey, sheet: SheetPlace, before: Pose) -> bool:
    """Whether the sheet's old place puts the camera where it was, or where a turn of the head could take it."""
    return is_head_turn(before, survey.with_centre(*sheet.center).cameras[Camera.LEFT], SAME_PLACE)


def _centre(survey: Survey, earlier: EarlierLab) -> tuple[Numbers, str]:
    """Where the page is, in a frame in which the earlier lab's positions keep their meaning; and why."""
    before = earlier.left_camera(survey.table_view.joints)
    sheet = earlier.workspace.sheet if earlier.workspace else None
    if sheet and (before is None or _has_stayed(survey, sheet, before)):
        return np.array(sheet.center), "The sheet is taken to lie where it lay before, so the table's frame is kept."
    if before is None:
        return survey.centre - _foot(survey), "The table's origin is under the cameras."
    reason = "The robot is taken to stand where it stood before, so the table's frame is kept."
    if sheet:
        x, y = sheet.center
        reason += f" If the robot has moved and the sheet has not, run `nico-gaze setup` with --at {x:g} {y:g}."
    return before.position[:2] - survey.cameras[Camera.LEFT].position[:2] + survey.centre, reason


def placed(survey: Survey, earlier: EarlierLab, at: tuple[float, float] | None) -> tuple[Survey, str]:
    """The survey in the lab's frame, and what to tell the user of that. `at` is the page's centre there."""
    centre, reason = (np.array(at), "") if at else _centre(survey, earlier)
    survey = survey.with_centre(*centre.round(4).tolist())
    where = f"The page's centre is at x = {survey.centre[0]:.3f}, y = {survey.centre[1]:.3f}. {reason}".strip()
    return survey, where


def _first_workspace(survey: Survey) -> Workspace:
    x, y = _foot(survey).tolist()
    near, far = x - TABLE_BEHIND, max(x + TABLE_AHEAD, survey.centre[0] + BEYOND_SHEET)
    middle = round((y + survey.centre[1]) / 2, 2)
    width = round(TABLE_WIDTH + abs(y - survey.centre[1]), 1)
    return Workspace(
        table=Table(center=(round((near + far) / 2, 2), middle), size=(round(far - near, 2), width)),
        seat=Seat(center=(round(far + SEAT_BEYOND_TABLE, 2), middle), radius=SEAT_RADIUS),
    )


def workspace_of(survey: Survey, earlier: Workspace | None) -> Workspace:
    old = earlier or _first_workspace(survey)
    changes = {
        "nominal": False,
        "calibrated": ("stereo", "table") if Camera.RIGHT in survey.cameras else ("table",),
        "sheet": SheetPlace(center=survey.centre, scale=round(survey.scale.value, 4)),
        "cameras": {} if survey.neck else placements(survey.cameras),
        "neck": survey.neck and section_of(survey.neck.neck, old.neck or NICO_NECK),
        "pose_sigma": survey.pose_sigma,
    }
    return old.model_copy(update=changes)


def _workspace_text(survey: Survey, earlier: EarlierLab) -> str:
    workspace = workspace_of(survey, earlier.workspace)
    return as_edit_of(earlier.file, workspace) if earlier.file else HEADER + as_yaml(workspace) + EXAMPLE


def write_lab(folder: Path, survey: Survey, earlier: EarlierLab | None = None) -> list[Path]:
    """Writes all of the lab or nothing. Returns the copies that it made of earlier files."""
    contents = {
        labs.LENS_FILES[camera]: as_yaml(CameraFile.of(lens)).encode() for camera, lens in survey.lenses.items()
    }
    contents[labs.WORKSPACE] = _workspace_text(survey, earlier or EarlierLab.read(folder)).encode()
    workspace = parse_yaml(contents[labs.WORKSPACE], Workspace, folder / labs.WORKSPACE)
    contents[BACKGROUND_FILE] = background_of(survey, workspace).model_dump_json().encode()
    with ExitStack() as files:
        for name, content in contents.items():
            files.enter_context(replacing(folder / name)).write_bytes(content)
        backups = back_up(*(folder / name for name in FILES))
    if labs.RIGHT not in contents:
        (folder / labs.RIGHT).unlink(missing_ok=True)
    return backups
