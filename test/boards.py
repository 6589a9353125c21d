"""Rendered views of the board, through the demo's lens at half its resolution."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, board_picture

from nico_gaze.finding.board import Board
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import read_workspace

BOARD, HALF = Board(9, 6, 0.024), LENS.resized((960, 540))
CAMERAS = read_workspace(DEMO / "workspace.yaml").fixed_poses
RIGHT_IN_LEFT = CAMERAS["left"].inverse() @ CAMERAS["right"]
ON_TABLE = lying_at(0.48, 0, 0)


def waved(count, reach=(0.7, 0.3), distances=(0.28, 0.42)):
    """Poses of a board that is held all over the field, in the left camera's frame."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        toward = Rotation.from_euler("YX", rng.uniform(-1, 1, 2) * reach).apply([0, 0, 1])
        tilt = Rotation.from_rotvec(rng.uniform(-0.5, 0.5, 3)).as_matrix()
        yield Pose(optical_frame(toward) @ np.diag([1, -1, -1]) @ tilt, toward * rng.uniform(*distances))


def write_views(folder, poses, lens=HALF, board=BOARD):
    folder.mkdir()
    for number, pose in enumerate(poses):
        cv2.imwrite(str(folder / f"{number}.jpg"), board_picture(board, pose, lens))
    return folder


def apart(a, b):
    """Millimetres and degrees between two poses."""
    turn = Rotation.from_matrix(a.rotation.T @ b.rotation).magnitude()
    return np.array([1000 * np.linalg.norm(a.position - b.position), np.degrees(turn)])
