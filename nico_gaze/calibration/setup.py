"""A whole set-up from gathered views, for the command line and for a running pipeline alike."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from nico_gaze import labs
from nico_gaze.calibration.kept_places import kept_places
from nico_gaze.calibration.lab import EarlierLab, placed, write_lab
from nico_gaze.calibration.sheet_gathering import Gathering
from nico_gaze.calibration.survey import Survey, survey
from nico_gaze.calibration.survey_report import measurements, weaknesses
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.sheet import RULER
from nico_gaze.scene.workspace import read_workspace

BARE_ROOM = "The room shows too few corners to notice a knock by. Leave the sheet in view, or hang up some posters."


@dataclass(frozen=True)
class SetupReport:
    folder: Path
    measurements: list[str]
    weaknesses: list[str]  # each with what to do about it
    backups: list[Path] = field(default_factory=list)  # of the folder's earlier files
    unchecked: tuple[str, ...] = ()  # the objects whose fixed places may no longer be right


def print_scale(ruler_mm: float | None, name: str = "the ruler's length") -> float | None:
    if ruler_mm is None:
        return None
    if not 0.5 <= (scale := ruler_mm / (1000 * RULER)) <= 2:
        raise GazeError(f"{name} is in millimetres, such as 194, not {ruler_mm:g}")
    return scale


def survey_of(seen: Gathering, earlier: EarlierLab, measured_scale: float | None) -> Survey:
    known = {
        camera: [lens for lens in (seen.lenses.get(camera), earlier.full_lens(camera, size)) if lens]
        for camera, size in seen.sizes.items()
    }
    neck, sheet = (earlier.workspace.neck, earlier.workspace.sheet) if earlier.workspace else (None, None)
    return survey(
        seen.views(),
        seen.sizes,
        known,
        neck=neck.kinematics if neck else None,
        measured_scale=measured_scale,
        assumed_scale=sheet.scale if sheet else 1.0,
        is_nico=seen.is_nico,
    )


def save_lab(folder: Path, found: Survey, earlier: EarlierLab, at: tuple[float, float] | None = None) -> SetupReport:
    """`at` is the page's centre in the table's frame."""
    found, where = placed(found, earlier, at)
    lines = [*measurements(found), where]
    unchecked: tuple[str, ...] = ()
    if earlier.workspace:
        before = earlier.followed or earlier.left_camera(found.table_view.joints)
        kept = kept_places(earlier.workspace, before, found.cameras[Camera.LEFT], bool(earlier.followed))
        earlier, unchecked = replace(earlier, workspace=kept.workspace), kept.unchecked
        lines += filter(None, [kept.remark])
    backups = write_lab(folder, found, earlier)
    advice = list(weaknesses(found, earlier.workspace))
    if not read_workspace(folder / labs.WORKSPACE).keyframes:
        advice.append(BARE_ROOM)
    return SetupReport(folder, lines, advice, backups, unchecked)
