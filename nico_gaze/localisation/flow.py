"""Following the background's corners from frame to frame, by optical flow."""

import math

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.probes import Probes
from nico_gaze.localisation.thumbnail import WIDTH, Thumbnail
from nico_gaze.localisation.turn import Turn, fit_turn

CELL = 30  # pixels of a thumbnail; each cell gives one corner at most
STRONG = 2e-4  # the lesser eigenvalue of a corner that noise does not make
FEWEST = 8  # corners
SPREAD = 0.08 * WIDTH  # the least standard deviation of their places; a poster or a passer-by covers less
TOLERANCE, STILL = 1.2, 0.5  # pixels of a thumbnail
STILL_SHARE, MOVED_SHARE = 0.3, 0.4  # of the corners


def cells_of(points: Pixels) -> Numbers:
    return np.asarray((points // CELL) @ [1, WIDTH])


def is_background(points: Pixels) -> bool:
    """Whether corners fill enough cells, far enough apart, to stand for the room."""
    one_a_cell = points[np.unique(cells_of(points), return_index=True)[1]]
    return len(one_a_cell) >= FEWEST and math.hypot(*one_a_cell.std(0)) >= SPREAD


def strong_corners(thumbnail: Thumbnail, foreground: Foreground) -> Pixels:
    strength = cv2.cornerMinEigenVal(cv2.pyrDown(thumbnail.contrast), 3)
    points = strongest_in_cells(strength, thumbnail, STRONG)
    return points[foreground.spares(thumbnail.to_image(points))]


def strongest_in_cells(strength: Numbers, thumbnail: Thumbnail, least: float) -> Pixels:
    """`strength` has half the thumbnail's size."""
    strength = strength * (thumbnail.usable[::2, ::2] > 0)
    side = CELL // 2
    rows, columns = len(strength) // side, strength.shape[1] // side
    blocks = strength[: rows * side, : columns * side].reshape(rows, side, columns, side)
    cells = blocks.swapaxes(1, 2).reshape(rows, columns, side * side)
    row, column = np.nonzero(cells.max(2) > least)
    down, across = np.divmod(cells[row, column].argmax(1), side)
    return 2.0 * np.stack([column * side + across, row * side + down], 1)


class Anchor:
    """The background's corners in one frame."""

    def __init__(self, thumbnail: Thumbnail, points: Pixels) -> None:
        self.points = points
        self.probes = Probes(thumbnail.image, thumbnail.to_image(points))
        self._picture = thumbnail.contrast

    def held(self, image: Image) -> float:
        """The share of the corners that are still in their places."""
        are_held = self.probes.held(image)
        return np.count_nonzero(are_held) / max(len(are_held), 1)

    def keep(self, kept: Numbers) -> None:
        self.points = self.points[kept]
        self.probes.keep(kept)

    def follow(self, thumbnail: Thumbnail, lens: Lens) -> tuple[Turn, Pixels] | None:
        """The camera's turn since, and where the corners are now. None if they cannot be followed."""
        before = self.points.astype(np.float32)
        if len(before) < FEWEST or thumbnail.contrast.shape != self._picture.shape:
            return None
        now, status, _ = cv2.calcOpticalFlowPyrLK(
            self._picture, thumbnail.contrast, before, before.copy(), winSize=(15, 15), maxLevel=3
        )
        found: Numbers = status.ravel() == 1
        are_still = found & (np.linalg.norm(now - before, axis=1) < STILL)
        if are_still.mean() >= STILL_SHARE and is_background(now[are_still]):
            return Turn(np.eye(3), 1.0, are_still), before[are_still]
        rays = lens.unproject(thumbnail.to_image(before))
        found &= np.isfinite(rays[:, 0])
        if found.sum() < FEWEST:
            return None
        now = now[found]
        turn = fit_turn(rays[found], thumbnail.to_image(now), lens, TOLERANCE / thumbnail.scale, tries=20)
        if turn and turn.inliers.sum() >= MOVED_SHARE * len(before) and is_background(now[turn.inliers]):
            return turn, now[turn.inliers]
        return None
