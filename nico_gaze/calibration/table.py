"""The left camera's pose over the table, or the whole neck, from a board that lies on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.calibration import adjustment
from nico_gaze.calibration.adjustment import Report
from nico_gaze.calibration.neck import NeckFit, describe_signs, fit_neck
from nico_gaze.calibration.sheet_views import HEIGHTS
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.board_pose import as_pose, as_vector, board_pose, fit, offsets_of
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.neck import Neck

FEWEST_NECK_VIEWS, ENOUGH_NECK_VIEWS = 6, 12
NECK_TRAVEL = (0.5, 0.25)  # radians of yaw and of pitch
MAX_MISS = 0.015  # metres on the table


@dataclass(frozen=True)
class TableView:
    corners: Corners
    joints: Angles | None = None


def neck_needs(joints: Sequence[Angles], views: int = ENOUGH_NECK_VIEWS) -> list[str]:
    travel = np.ptp(joints, axis=0) if joints else np.zeros(2)
    wishes = [f"{views - len(joints)} more neck positions"] if len(joints) < views else []
    return wishes + [
        f"the neck turned further {way} ({math.degrees(done):.0f}° of {math.degrees(wanted):.0f}°)"
        for way, done, wanted in zip(("left and right", "up and down"), travel, NECK_TRAVEL, strict=True)
        if done < wanted
    ]


def _camera_of(view: TableView, lens: Lens, board: Pose) -> Pose:
    if (seen := board_pose(view.corners, lens)) is None:
        raise GazeError("the board lies outside the lens's valid circle; move it toward the middle of the image")
    return board @ seen.inverse()


def _offsets(views: Sequence[TableView], lens: Lens, board: Pose, camera: Callable[[TableView], Pose]) -> list[Numbers]:
    return [offsets_of(view.corners, lens, camera(view).inverse() @ board) for view in views]


def _judge(
    used: Sequence[TableView],
    held: Sequence[TableView],
    lens: Lens,
    board: Pose,
    trial: Callable[[TableView], Pose],
    advice: str,
) -> Report:
    """Where the held-out corners land on the table, by a fit that did not see them."""
    misses = []
    for view in held:
        camera = board.inverse() @ trial(view)
        rays = lens.unproject(view.corners.pixels) @ camera.rotation.T
        misses += [
            np.linalg.norm(camera.position - rays * camera.position[2] / rays[:, 2:] - view.corners.points, axis=1)
        ]
    miss, (x, y, z) = float(np.nanmean(np.concatenate(misses))), (camera := trial(held[0])).position
    if not miss < MAX_MISS:
        raise GazeError(f"corners that were held out land {1000 * miss:.0f} mm off on the table; {advice}")
    ahead, aside, _ = board.position - camera.position
    if not HEIGHTS[0] < z < HEIGHTS[1] or ahead < abs(aside) / 2 or camera.rotation[2, 1] > 0.2:
        raise GazeError(
            "the camera's pose is implausible; check --square, and lay the board with its caption toward the robot"
        )
    lines = [
        f"The left camera is at x = {x:.3f}, y = {y:.3f}, and {z:.3f} m above the table; check that with a ruler.",
        f"Corners that a trial fit did not see land {1000 * miss:.1f} mm off on the table, on average.",
    ]
    pixels = (np.concatenate([view.corners.pixels for view in group]) for group in (used, held))
    return Report(lines, next(pixels), next(pixels), np.concatenate(_offsets(held, lens, board, trial)))


def calibrate_fixed(views: Sequence[TableView], lens: Lens, board: Pose) -> tuple[Pose, Report]:
    def solve(chosen: Sequence[TableView]) -> Pose:
        def offsets(vector: Numbers) -> Numbers:
            return np.concatenate(_offsets(chosen, lens, board, lambda _: as_pose(vector)))

        return as_pose(fit(offsets, as_vector(_camera_of(chosen[0], lens, board))))

    trial, held = adjustment.hold_out(views)
    if not held:  # a single view is split by its corners
        corners = views[0].corners
        trial, held = ([TableView(corners[np.array(part)])] for part in adjustment.hold_out(range(len(corners.ids))))
    trial_pose = solve(trial)
    return solve(views), _judge(views, held, lens, board, lambda _: trial_pose, "keep the head and the board still")


def _left_of(neck: Neck) -> Callable[[TableView], Pose]:
    return lambda view: neck.camera_poses(np.asarray(view.joints))[Camera.LEFT]


def calibrate_neck(views: Sequence[TableView], lens: Lens, board: Pose, nominal: Neck) -> tuple[Neck, Report]:
    if wishes := neck_needs([np.asarray(view.joints) for view in views], FEWEST_NECK_VIEWS):
        raise GazeError(f"the neck cannot be fitted without {' and '.join(wishes)}")

    def fitted(chosen: Sequence[TableView]) -> NeckFit:
        poses = [_camera_of(view, lens, board) for view in chosen]
        return fit_neck(poses, [np.asarray(view.joints) for view in chosen], nominal)

    found = fitted(views)
    kept = [views[number] for number in found.used]
    trial, held = adjustment.hold_out(kept)
    advice = "keep the board still, let the neck settle before each view, and give the joints in radians"
    report = _judge(kept, held, lens, board, _left_of(fitted(trial).neck), advice)
    lines = [f"Used {len(kept)} views and dropped {len(views) - len(kept)}.", describe_signs(found.neck), *report.lines]
    return found.neck, replace(report, lines=lines)
