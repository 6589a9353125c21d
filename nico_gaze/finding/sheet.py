"""The printed sheet that a lab is set up with, and finding it in an image."""

import numpy as np

from nico_gaze.finding.board import Board, Corners
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose

SHEET = Board(columns=6, rows=4, square=0.036, charuco="4X4_250")  # it fits both A4 and US Letter
TOP_AWAY_FROM_ROBOT = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])


def lying_at(x: float, y: float, thickness: float = 0.0) -> Pose:
    """A board in the table's frame, the right way up as the robot sees it."""
    return Pose(TOP_AWAY_FROM_ROBOT, np.array([x, y, thickness]))


def find_sheet(image: Image, lens: Lens | None = None) -> Corners | None:
    """`lens` need only be about right."""
    return SHEET.find(image)
