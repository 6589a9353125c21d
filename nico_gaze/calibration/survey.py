"""From views of the sheet to all that can be measured of a lab: lenses, poses, the neck, and their accuracy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from nico_gaze.calibration import adjustment
from nico_gaze.calibration.neck import NICO_NECK, NeckFit, fit_neck
from nico_gaze.calibration.sheet_fit import CURL, EDGES, HELD_CURL, SheetFit, fit_views, likeliest_lenses, rough_sheets
from nico_gaze.calibration.sheet_views import (
    SheetView,
    camera_over,
    check_heading,
    evenly,
    is_level,
    lying_view,
    neck_has_turned,
)
from nico_gaze.calibration.stereo import BASELINES
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board_pose import as_pose, as_vector
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.neck import Neck
from nico_gaze.scene.workspace import PoseSigma

MOST_LYING, MOST_HELD, MOST_SNAPSHOTS = 12, 16, 4
MAX_ERROR = 0.6  # pixels in an image 1,000 wide
MAX_FOCAL_SIGMA, MAX_CURL = 0.06, 0.02
NICO_BASELINE, BASELINE_SPREAD = 0.07, 0.0005
PRINT_SCALES = (0.88, 1.065)  # a baseline that needs any other is more likely another rig's
LEAST_MISPRINT = 0.018  # less is more likely this NICO's own baseline
RULER_SIGMA, ASSUMED_SCALE_SIGMA = 0.003, 0.01
# No fit is believed beyond these. Only a lens that has been seen all over, or was known, gets the first.
FULL_LENS_SIGMA, LEAST_FOCAL_SIGMA = 0.002, 0.005
FULL_CENTRE_SIGMA = 0.003  # focal lengths, within which the centre of such a lens is known
LEAST_POSE_SIGMA = PoseSigma(position=0.002, orientation=math.radians(0.15))


@dataclass(frozen=True)
class Snapshot:
    """An image of the sheet on the table."""

    image: Image
    pose: Pose  # of its camera, in the table's frame


@dataclass(frozen=True)
class PrintScale:
    value: float
    sigma: float
    source: Literal["ruler", "baseline", "assumed"]


@dataclass(frozen=True)
class Survey:
    """Its poses are in a table's frame, whose axes are the sheet's."""

    lenses: dict[Camera, Lens]
    lens_kind: str
    cameras: dict[Camera, Pose]  # as they were in `table_view`
    neck: NeckFit | None  # with every camera
    pose_sigma: PoseSigma
    scale: PrintScale
    curl: float  # metres by which the paper's edges lift
    residual: float  # RMS, in pixels
    views: list[SheetView]  # those that were used
    table_view: SheetView
    snapshots: dict[Camera, list[Snapshot]]  # that of `table_view` first
    centre: tuple[float, float] = (0.0, 0.0)  # of the page

    def with_centre(self, x: float, y: float) -> "Survey":
        """The same, in a table's frame in which the page's centre is here."""
        shift = Pose(np.eye(3), np.array([x - self.centre[0], y - self.centre[1], 0]))
        return replace(
            self,
            centre=(x, y),
            cameras={camera: shift @ pose for camera, pose in self.cameras.items()},
            neck=self.neck and replace(self.neck, neck=replace(self.neck.neck, base=shift @ self.neck.neck.base)),
            snapshots={
                camera: [replace(shot, pose=shift @ shot.pose) for shot in shots]
                for camera, shots in self.snapshots.items()
            },
        )


def _scaled(pose: Pose, scale: float) -> Pose:
    return Pose(pose.rotation, pose.position * scale)


def _lying(views: Sequence[SheetView], sheets: Sequence[Pose], cameras: int) -> list[int]:
    """The views of the table, the main one first. There are several only where the neck has turned."""
    with_joints = [
        index
        for index, view in enumerate(views)
        if view.joints is not None and len(view.corners) == cameras and is_level(camera_over(sheets[index]))
    ]
    if neck_has_turned([views[index] for index in with_joints]):
        joints = np.array([views[index].joints for index in with_joints])
        middle = with_joints.pop(int(np.linalg.norm(joints - joints.mean(0), axis=1).argmin()))
        return [middle, *evenly(with_joints, MOST_LYING - 1)]
    return [lying_view(views, sheets, cameras)]


def find_table(
    views: Sequence[SheetView], sizes: Mapping[Camera, tuple[int, int]], known: Mapping[Camera, Sequence[Lens]]
) -> tuple[dict[Camera, SheetFit], list[int]]:
    """A trial fit of each lens, and by those the views that show the table, the main one first."""
    if blind := [camera for camera in sizes if not any(camera in view.corners for view in views)]:
        raise GazeError(f"the {blind[0]} camera does not see the sheet")
    trials = likeliest_lenses(views, sizes, known)
    sheets = rough_sheets(views, {camera: trial.lenses[camera] for camera, trial in trials.items()})[0]
    on_table = _lying(views, sheets, len(sizes))
    check_heading([camera_over(sheets[index]) for index in on_table])
    return trials, on_table


def _print_scale(fit: SheetFit, is_nico: bool, assumed: float) -> PrintScale:
    """A shrunken page looks further away, and so the eyes seem further apart."""
    if Camera.RIGHT in fit.mounts:
        scale = NICO_BASELINE / float(np.linalg.norm(fit.mounts[Camera.RIGHT].position))
        has_fisheyes = fit.lenses[Camera.LEFT].model == "equidistant"
        if is_nico or (has_fisheyes and PRINT_SCALES[0] < scale < PRINT_SCALES[1]):
            sigma = math.hypot(fit.baseline_sigma, BASELINE_SPREAD) / NICO_BASELINE
            is_off = abs(scale - 1) > max(1.5 * sigma, LEAST_MISPRINT)
            return PrintScale(scale if is_off else 1.0, min(sigma, 2 * ASSUMED_SCALE_SIGMA), "baseline")
    return PrintScale(assumed, ASSUMED_SCALE_SIGMA, "assumed")


def check_eyes(right: Pose) -> None:
    """`right` is in the left camera's frame."""
    baseline = np.linalg.norm(right.position)
    if not BASELINES[0] < baseline < BASELINES[1]:
        raise GazeError(f"the cameras come out {1000 * baseline:.0f} mm apart; give --right the other camera")
    if right.position[0] < -0.5 * baseline:
        raise GazeError("the right camera comes out on the left; swap the two inputs")


def _check(fit: SheetFit) -> None:
    lens, found = fit.lenses[Camera.LEFT], fit.adjustment
    if right := fit.mounts.get(Camera.RIGHT):
        check_eyes(right)
    if (error := max(found.errors[0], np.median(found.errors))) > MAX_ERROR * max(max(lens.size) / 1000, 1):
        raise GazeError(
            f"the best fit leaves the corners {error:.1f} px off; flatten the sheet, and keep the cameras and their "
            "zoom still"
        )
    if (curl := np.abs(found.bends[0]).max()) > MAX_CURL:
        raise GazeError(f"the sheet is bent by {1000 * curl:.0f} mm; tape it flat on the table")
    if (sigma := max(lens.focal_sigma for lens in fit.lenses.values())) > MAX_FOCAL_SIGMA:
        raise GazeError(
            f"the focal length is known only to ±{sigma:.0%}, as the sheet is too small or too square-on in the "
            "picture; lay it nearer, or first hold it up tilted in several ways"
        )


def _pose_sigma(fit: SheetFit, scale_sigma: float, neck: NeckFit | None) -> PoseSigma:
    sheet, over = fit.adjustment.boards[0], camera_over(fit.adjustment.boards[0])
    variances, axes = np.linalg.eigh(fit.adjustment.board_covariance(0))
    steps = (axes * np.sqrt(np.abs(variances))).T
    changes = np.array([as_vector(over.inverse() @ camera_over(as_pose(as_vector(sheet) + step))) for step in steps])
    turn, shift = (np.linalg.norm(part, 2) for part in (changes[:, :3], changes[:, 3:]))  # along the worst axis
    # Paper that curls may not rest on its middle, so the table's plane is in question by a part of the curl.
    tilt = 0.25 * np.abs(fit.adjustment.bends[0]).max() / EDGES[1]
    distance, (neck_turn, neck_shift) = np.linalg.norm(sheet.position), neck.sigmas if neck else (0, 0)
    position = math.hypot(shift, distance * tilt, distance * scale_sigma, neck_shift, LEAST_POSE_SIGMA.position)
    orientation = math.hypot(turn, tilt, neck_turn, LEAST_POSE_SIGMA.orientation)
    return PoseSigma(position=round(position, 4), orientation=round(orientation, 4))


def _neck(views: Sequence[SheetView], poses: Sequence[Pose], earlier: Neck | None) -> NeckFit | None:
    """None where fixed cameras are the safer account."""
    joints = [view.joints for view in views if view.joints is not None]
    if not joints:
        return None
    found = fit_neck(poses, joints, earlier or NICO_NECK.kinematics)
    if found.knows_signs[1] or earlier:
        return found
    if len(joints) > 1:  # every NICO counts yaw the same way, but not pitch
        raise GazeError("the neck only turned left and right; let it nod too, so that the sign of its pitch shows")
    return None


def _lenses(fit: SheetFit) -> dict[Camera, Lens]:
    """Many views of nearly one place do not make a full lens, which the next set-up would build on."""
    lenses = {}
    for camera, lens in fit.lenses.items():
        least = FULL_LENS_SIGMA if fit.centre_sigma(camera) < FULL_CENTRE_SIGMA else LEAST_FOCAL_SIGMA
        lenses[camera] = replace(lens, focal_sigma=max(lens.focal_sigma, least))
    return lenses


def survey(
    views: Sequence[SheetView],
    sizes: Mapping[Camera, tuple[int, int]],
    known: Mapping[Camera, Sequence[Lens]] | None = None,
    neck: Neck | None = None,
    measured_scale: float | None = None,
    assumed_scale: float = 1.0,
    is_nico: bool = False,
) -> Survey:
    """The origin is the page's centre. `known` lenses and `neck` are from earlier; the scales are the print's."""
    views = [view for view in views if view.corners]
    trials, on_table = find_table(views, sizes, known or {})
    priors = {camera: trial.priors[camera] for camera, trial in trials.items()}
    lenses = {camera: trial.lenses[camera] for camera, trial in trials.items()}

    lying = [views[index] for index in on_table]
    held = evenly([view for index, view in enumerate(views) if index not in on_table], MOST_HELD)
    fit = fit_views(lying + held, priors, [CURL] * len(lying) + [HELD_CURL] * len(held), lenses)
    if not (is_sound := adjustment.sound(fit.adjustment.errors)[len(lying) :]).all():
        held = list(compress(held, is_sound))
        fit = fit_views(lying + held, priors, [CURL] * len(lying) + [HELD_CURL] * len(held), fit.lenses)
    _check(fit)

    scale = _print_scale(fit, is_nico, assumed_scale)
    if measured_scale:
        scale = PrintScale(measured_scale, RULER_SIGMA, "ruler")
    mounts = {camera: _scaled(mount, scale.value) for camera, mount in fit.mounts.items()}
    poses = [camera_over(_scaled(sheet, scale.value)) for sheet in fit.adjustment.boards[: len(lying)]]
    if neck_fit := _neck(lying, poses, neck):
        cameras = {camera: neck_fit.neck.cameras[Camera.LEFT] @ mount for camera, mount in mounts.items()}
        neck_fit = replace(neck_fit, neck=replace(neck_fit.neck, cameras=cameras))
    shown = evenly(neck_fit.used, MOST_SNAPSHOTS) if neck_fit else [0]
    return Survey(
        lenses=_lenses(fit),
        lens_kind=priors[Camera.LEFT].kind,
        cameras={camera: poses[shown[0]] @ mount for camera, mount in mounts.items()},
        neck=neck_fit,
        pose_sigma=_pose_sigma(fit, scale.sigma, neck_fit),
        scale=scale,
        curl=float(np.abs(fit.adjustment.bends[0]).max()),
        residual=float(np.median(fit.adjustment.errors)),
        views=lying + held,
        table_view=lying[shown[0]],
        snapshots={
            camera: [Snapshot(lying[n].image(camera), poses[n] @ mount) for n in shown if camera in lying[n].jpegs]
            for camera, mount in mounts.items()
        },
    )
