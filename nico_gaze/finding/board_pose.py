"""Where a board is, from the corners that one image shows."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from nico_gaze.finding.board import MIN_CORNERS, Corners
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose

CORNER_NOISE = 0.5  # pixels; a corner further off than this counts for less


def as_vector(pose: Pose) -> Numbers:
    return np.append(Rotation.from_matrix(pose.rotation).as_rotvec(), pose.position)


def as_pose(vector: Numbers) -> Pose:
    return Pose(cv2.Rodrigues(np.asarray(vector[:3], float))[0], vector[3:6])  # far quicker than SciPy


def rms(offsets: Numbers) -> float:
    return float(np.sqrt(np.mean(np.sum(offsets**2, -1))))


def offsets_of(corners: Corners, lens: Lens, board: Pose) -> Numbers:
    return lens.project_unchecked(board.apply(corners.points)) - corners.pixels


def rough_pose(corners: Corners, lens: Lens) -> Pose | None:
    """The board in the camera's frame. It is solved in a view aimed at the board, so that any angle works."""
    rays = lens.unproject(corners.pixels)
    seen = np.isfinite(rays[:, 0])
    if seen.sum() < min(MIN_CORNERS, len(rays)):
        return None
    aim = optical_frame(rays[seen].mean(0))
    aimed = rays[seen] @ aim
    found, turn, shift = cv2.solvePnP(
        corners.points[seen], aimed[:, :2] / aimed[:, 2:], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_IPPE
    )
    vector = np.append(turn, shift)
    return Pose(aim, np.zeros(3)) @ as_pose(vector) if found and np.isfinite(vector).all() else None


def board_pose(corners: Corners, lens: Lens) -> Pose | None:
    if (rough := rough_pose(corners, lens)) is None:
        return None
    return as_pose(fit(lambda vector: offsets_of(corners, lens, as_pose(vector)), as_vector(rough)))


def fit(offsets: Callable[[Numbers], Numbers], start: Numbers) -> Numbers:
    return least_squares(lambda x: offsets(x).ravel(), start, loss="soft_l1", f_scale=CORNER_NOISE, x_scale="jac").x
