"""The printed sheet that a lab is set up with, and finding it in an image.

It is a checkerboard in which some squares have a dot. The dots say which corner is which, and which way the page lies.
They can be read where a square is a few pixels high, long after an ArUco marker has blurred, and are never a tag.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.finding.board import MIN_CORNERS, Board, Corners
from nico_gaze.finding.lattice import Warp, lattices, refined, shades_at
from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose

# The whole squares, as printed. No patch of 3 by 3 is like another, however it is turned or mirrored.
DOTS = np.array([[mark == "o" for mark in row] for row in ("..oo.oo", "o.o.ooo", "oo....o", ".o.ooo.", "..o.ooo")])
DOT_RADIUS, RIM = 0.21, 0.45  # in squares; the outer squares are cut short, so that the corners spread over the page
RULER = 0.2  # metres
TOP_AWAY_FROM_ROBOT = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])

FEWEST_SQUARES = 8
SEARCH_FOCALS = (200, 600)  # pixels: a picture is halved until a sheet on the table has squares of a handy size
SEARCH_WIDTHS = (300, 2000)  # the same, where the lens is not known
SYMMETRIES = [np.diag([x, y])[::order] for x in (1, -1) for y in (1, -1) for order in (1, -1)]  # of a square
PROBES = np.array([(0, 0), (-0.3, -0.3), (0.3, -0.3), (-0.3, 0.3), (0.3, 0.3)])  # a square's dot, and its ground


@dataclass(frozen=True)
class Sheet(Board):
    def picture(self, square_pixels: int) -> Image:
        across, down = (
            (np.arange((count + 1) * square_pixels) + 0.5) / square_pixels - 1 for count in (self.columns, self.rows)
        )
        x, y = np.meshgrid(across, down)
        column, row = np.floor(x).astype(int), np.floor(y).astype(int)
        in_dot = np.pad(DOTS, 1)[row + 1, column + 1] & (np.hypot(x % 1 - 0.5, y % 1 - 0.5) < DOT_RADIUS)
        outside = (np.minimum(x, y) < -RIM) | (x > self.columns - 1 + RIM) | (y > self.rows - 1 + RIM)
        return 255 * (((column + row) % 2 == 1) ^ in_dot | outside).astype(np.uint8)

    def find(self, image: Image) -> Corners | None:
        return find_sheet(image)


SHEET = Sheet(columns=8, rows=6, square=0.03)
NODES = np.array([(column, row) for row in range(SHEET.rows) for column in range(SHEET.columns)])


def lying_at(x: float, y: float, thickness: float = 0.0) -> Pose:
    """A board in the table's frame, the right way up as the robot sees it."""
    return Pose(TOP_AWAY_FROM_ROBOT, np.array([x, y, thickness]))


def _read_squares(picture: Image, nodes: Numbers, warp: Warp) -> tuple[Numbers, Numbers, Numbers]:
    """Of each square that shows: its middle, whether it is white, and how much of a dot it has, from 0 to 1."""
    middles, counts = np.unique((nodes[:, None] + np.sign(PROBES[1:]) / 2).reshape(-1, 2), axis=0, return_counts=True)
    middles = middles[counts >= 3]
    if len(middles) < FEWEST_SQUARES:
        return middles[:0], np.zeros(0), np.zeros(0)
    shades = shades_at(picture, warp(middles[:, None] + PROBES))
    # A square's corners are halfway between black and white, in whatever light falls there.
    greys = np.median(shades_at(picture, warp(middles[:, None] + np.sign(PROBES[1:]) / 2)), 1)
    grounds = np.median(shades[:, 1:], 1)
    is_odd = middles.sum(1) % 2 == 1
    is_white = is_odd == (np.sum((grounds - greys) * np.where(is_odd, 1, -1)) > 0)
    if is_white.all() or not is_white.any():
        return middles[:0], np.zeros(0), np.zeros(0)
    contrast = max(float(np.median(grounds[is_white]) - np.median(grounds[~is_white])), 1)
    dots = (grounds - shades[:, 0]) * np.where(is_white, 1, -1) / contrast
    return middles, is_white, (dots / max(np.quantile(dots, 0.8), 0.3)).clip(0, 1)


def _on_sheet(picture: Image, nodes: Numbers, pixels: Pixels) -> Numbers | None:
    """The nodes as the sheet's columns and rows, if the dots leave no other reading."""
    warp = Warp.through(nodes, pixels)
    middles, is_white, dots = _read_squares(picture, nodes, warp)
    if not len(middles):
        return None
    readings = []
    for turn in SYMMETRIES:
        squares = np.floor(middles @ turn).astype(int)
        shifts = NODES - 1 - squares.min(0)
        column, row = (squares + shifts[:, None]).transpose(2, 0, 1)
        is_inside = (column >= 0) & (row >= 0) & (column < DOTS.shape[1]) & (row < DOTS.shape[0])
        printed = DOTS[row % DOTS.shape[0], column % DOTS.shape[1]]
        errors = np.where(is_inside & (((column + row) % 2 == 1) == is_white), np.abs(printed - dots), 1).sum(1)
        readings += [(error, turn, shift) for error, shift in zip(errors, shifts, strict=True)]
    (least, turn, shift), (second, _, _) = sorted(readings, key=lambda reading: reading[0])[:2]
    is_clear = least < 0.17 * len(middles) and second - least > 0.7 + least / 2
    is_mirrored = np.linalg.det(turn) * np.linalg.det(warp.coefficients[1:3]) < 0
    return nodes @ turn + shift if is_clear and not is_mirrored else None


def _pictures(grey: Image, lens: Lens | None) -> Iterator[tuple[Image, int]]:
    """Those to search, each with the factor by which it is smaller. The quickest that is likely to do comes first."""
    size, (least, most) = (lens.focal[0], SEARCH_FOCALS) if lens else (max(grey.shape), SEARCH_WIDTHS)
    factors = [factor for factor in (8, 4, 2, 1) if least <= size / factor <= most] or [1 if size < least else 16]
    for factor in sorted(factors, key=lambda factor: abs(max(grey.shape) / factor - 900)):
        rows, columns = (extent // factor for extent in grey.shape)
        if min(rows, columns) >= 16:
            small = cv2.resize(grey[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)
            yield small.astype(np.float32), factor


def _measured(grey: Image, nodes: Numbers, pixels: Pixels) -> Corners | None:
    """The corners at full resolution, with those beside them that the search missed."""
    for _ in range(3):
        # Further out, the warp could lead to the wrong corner.
        ids = np.flatnonzero((np.abs(NODES[:, None] - nodes).sum(-1) <= 1).any(1))
        pixels, is_whole = refined(grey, NODES[ids], Warp.through(nodes, pixels))
        is_complete = len(ids) == len(NODES) or is_whole.sum() <= len(nodes)
        ids, pixels = ids[is_whole], pixels[is_whole]
        nodes = NODES[ids]
        if is_complete:
            break
    return Corners(ids, SHEET.points[ids], pixels) if len(ids) >= MIN_CORNERS else None


def find_sheet(image: Image, lens: Lens | None = None) -> Corners | None:
    """`lens` makes the search quicker, and need only be about right."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    for picture, factor in _pictures(grey, lens):
        for nodes, pixels in lattices(picture, MIN_CORNERS):
            if (placed := _on_sheet(picture, nodes, pixels)) is None:
                continue
            is_printed = ((placed >= 0) & (placed <= NODES[-1])).all(1)
            if corners := _measured(grey, placed[is_printed], (pixels[is_printed] + 0.5) * factor - 0.5):
                return corners
    return None
