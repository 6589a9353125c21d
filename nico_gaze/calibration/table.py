"""The left camera's pose over the table, or the whole neck, from a board that lies on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np

from nico_gaze.calibration import adjustment
from nico_gaze.calibration.adjustment import Report
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.board_pose import as_pose, as_vector, fit, offsets_of, rms, rough_pose
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.scene.neck import Neck

FEWEST_NECK_VIEWS, ENOUGH_NECK_VIEWS = 6, 12
NECK_TRAVEL = (0.5, 0.25)  # radians of yaw and of pitch
MAX_MISS = 0.015  # metres on the table
HEIGHTS = (0.05, 1.5)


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


def _rough_camera(view: TableView, lens: Lens, board: Pose) -> Pose:
    if (seen := rough_pose(view.corners, lens)) is None:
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

        return as_pose(fit(offsets, as_vector(_rough_camera(chosen[0], lens, board))))

    trial, held = adjustment.hold_out(views)
    if not held:  # a single view is split by its corners
        corners = views[0].corners
        trial, held = ([TableView(corners[np.array(part)])] for part in adjustment.hold_out(range(len(corners.ids))))
    trial_pose = solve(trial)
    return solve(views), _judge(views, held, lens, board, lambda _: trial_pose, "keep the head and the board still")


def _left_of(neck: Neck) -> Callable[[TableView], Pose]:
    return lambda view: neck.camera_poses(np.asarray(view.joints))[Camera.LEFT]


def _fit_neck(views: Sequence[TableView], lens: Lens, board: Pose, start: Neck) -> tuple[Neck, Numbers]:
    """The base and the camera move. The offset between the two axes is the robot model's, and stays."""

    def moved(x: Numbers) -> Neck:
        return replace(start, base=as_pose(x[:6]), cameras={Camera.LEFT: as_pose(x[6:])})

    def offsets(x: Numbers) -> list[Numbers]:
        return _offsets(views, lens, board, _left_of(moved(x)))

    base = _rough_camera(views[0], lens, board) @ _left_of(replace(start, base=IDENTITY))(views[0]).inverse()
    found = fit(lambda x: np.concatenate(offsets(x)), np.append(as_vector(base), as_vector(start.cameras[Camera.LEFT])))
    return moved(found), np.array([rms(part) for part in offsets(found)])


def calibrate_neck(views: Sequence[TableView], lens: Lens, board: Pose, nominal: Neck) -> tuple[Neck, Report]:
    if wishes := neck_needs([np.asarray(view.joints) for view in views], FEWEST_NECK_VIEWS):
        raise GazeError(f"the neck cannot be fitted without {' and '.join(wishes)}")
    # A wrong sign fits too, with the neck or the camera upside down.
    tries = [_fit_neck(views, lens, board, replace(nominal, signs=signs)) for signs in product((1, -1), (1, -1))]
    upright = [
        (neck, e)
        for neck, e in tries
        if neck.base.rotation[2, 2] > 0.7 and neck.cameras[Camera.LEFT].rotation[1, 0] < -0.7
    ]
    if not upright:
        raise GazeError("no upright neck fits these views; check that the yaw and pitch joints are not swapped")
    neck, errors = min(upright, key=lambda attempt: float(np.median(attempt[1])))
    kept = list(compress(views, adjustment.sound(errors)))
    trial, held = adjustment.hold_out(kept)
    advice = "keep the board still, let the neck settle before each view, and give the joints in radians"
    report = _judge(kept, held, lens, board, _left_of(_fit_neck(trial, lens, board, neck)[0]), advice)
    signs = f"Positive yaw turns {'left' if neck.signs[0] > 0 else 'right'}; positive pitch looks "
    signs += "down." if neck.signs[1] > 0 else "up."
    lines = [f"Used {len(kept)} views and dropped {len(views) - len(kept)}.", signs, *report.lines]
    return _fit_neck(kept, lens, board, neck)[0], replace(report, lines=lines)
