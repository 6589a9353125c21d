"""A survey in words: what was measured, and what is still weak."""

import math
from collections.abc import Iterator

import numpy as np

from nico_gaze.calibration import lens
from nico_gaze.calibration.lens_priors import KNOWN, SEE3CAM, see3cam_zoom
from nico_gaze.calibration.neck import NeckFit, describe_signs
from nico_gaze.calibration.sheet_views import attitude
from nico_gaze.calibration.survey import NICO_BASELINE, Survey
from nico_gaze.calibration.table import neck_needs
from nico_gaze.defaults import Camera
from nico_gaze.finding.sheet import RULER, SHEET
from nico_gaze.scene.workspace import Workspace

NOTABLE_CURL = 0.002  # metres
GOOD_FOCAL_SIGMA = 0.01
FULL_LENS_VIEWS, ENOUGH_NECK_VIEWS = 8, 6
TURN = "turn it and nod it during the set-up"


def _baseline(survey: Survey) -> float:
    return math.dist(*(pose.position for pose in survey.cameras.values()))


def measurements(survey: Survey) -> Iterator[str]:
    views = f"{len(survey.views)} views of the sheet fit" if len(survey.views) > 1 else "One view of the sheet fits"
    yield f"{views} {survey.lens_kind} to {survey.residual:.2f} px RMS."
    for camera, found in survey.lenses.items():
        pose = survey.cameras[camera]
        zoom = f" (zoom {see3cam_zoom(found):.0f})" if survey.lens_kind == SEE3CAM else ""
        yield (
            f"The {camera} camera has a focal length of {found.focal[0]:.0f} px ±{found.focal_sigma:.1%}{zoom}. It is "
            f"{100 * pose.position[2]:.1f} cm above the table, and looks {attitude(pose)[1]:.1f}° down."
        )
    position, orientation = 100 * survey.pose_sigma.position, math.degrees(survey.pose_sigma.orientation)
    yield f"The standard deviation of a pose is {position:.1f} cm and {orientation:.1f}°."
    if len(survey.cameras) == 2:
        yield f"The eyes are {1000 * _baseline(survey):.1f} mm apart."
    if survey.neck:
        yield f"The neck is fitted to {len(survey.neck.used)} of its positions. {describe_signs(survey.neck.neck)}"
    elif len(survey.views) > 1:
        yield f"The table is where the sheet lies in {survey.table_view.name}, and the head must stay as it was then."


def _scale_advice(survey: Survey) -> Iterator[str]:
    scale, source = survey.scale.value, survey.scale.source
    length = f"{1000 * RULER * scale:.0f} mm"
    measure = f"Measure the page's ruler, and if it is not {length} long, set up again and give its length (--ruler)."
    if source == "baseline" and scale != 1:
        yield (
            f"The sheet seems to be printed at a scale of {scale:.1%}, if these are NICO's eyes, which are "
            f"{1000 * NICO_BASELINE:g} mm apart. That has been corrected. {measure}"
        )
    elif source == "assumed":
        cause = "One camera" if len(survey.cameras) == 1 else "These do not seem to be NICO's eyes, so they"
        earlier = "" if scale == 1 else f", so the earlier lab's {scale:.1%} is kept"
        yield f"{cause} cannot check the print's scale{earlier}. {measure}"


def _neck_advice(survey: Survey, neck: NeckFit, had_neck: bool) -> Iterator[str]:
    joints = [np.asarray(survey.views[number].joints) for number in neck.used]
    source = "the earlier lab" if had_neck else "NICO's drawings"
    if len(joints) == 1:
        yield f"The neck did not turn, so its geometry is from {source}. To measure it, {TURN}."
    elif wishes := neck_needs(joints, ENOUGH_NECK_VIEWS):
        yield f"The neck's geometry is partly from {source}. It needs {' and '.join(wishes)}."
    if unknown := [name for name, known in zip(("yaw", "pitch"), neck.knows_signs, strict=True) if not known]:
        yield f"The sign of {' and of '.join(unknown)} is not measured, but taken from {source}."


def weaknesses(survey: Survey, earlier: Workspace | None) -> Iterator[str]:
    """Each with what to do about it."""
    yield from _scale_advice(survey)
    if survey.curl > NOTABLE_CURL:
        yield f"The paper curls by {1000 * survey.curl:.0f} mm, which widens the errors above. Tape its corners down."
    fewest = min(len(corners.ids) for corners in survey.table_view.corners.values())
    if fewest < 0.6 * len(SHEET.points):
        yield f"Only {fewest} of the sheet's {len(SHEET.points)} corners show. Clear it, and bring all of it into view."
    if max(found.focal_sigma for found in survey.lenses.values()) > GOOD_FOCAL_SIGMA:
        yield "The focal length is loose. Lay the sheet nearer, or use a higher resolution."
    seen = [view.corners[Camera.LEFT] for view in survey.views if Camera.LEFT in view.corners]
    wishes = lens.needs(seen, survey.lenses[Camera.LEFT].size, FULL_LENS_VIEWS)
    if wishes and survey.lens_kind != KNOWN:
        yield (
            "Away from the sheet, the lens is only taken to be like others of its kind. To measure all of it, wave the "
            "sheet slowly before you lay it down" + (f": it needs {' and '.join(wishes)}." if len(seen) > 1 else ".")
        )
    had_neck = bool(earlier and earlier.neck)
    if survey.neck:
        yield from _neck_advice(survey, survey.neck, had_neck)
    elif survey.table_view.joints is not None:
        yield f"One level pose does not show which way the neck nods, so the head must not move. If it is to, {TURN}."
    else:
        lost = ", in place of the earlier lab's `neck`" if had_neck else ""
        yield (
            f"The input has no neck joints, so the cameras are written as fixed{lost}. If the head is to move, leave "
            "the sheet in view, or set up with joints while it turns."
        )
    if earlier and not (earlier.neck or earlier.cameras):
        yield "The earlier lab took its poses from TF. To go on with that, set pose_source to tf."
