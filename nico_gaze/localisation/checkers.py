"""A cheap test for a checkerboard on the table. A search for the sheet costs several frames, so it waits for this."""

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.localisation.foreground import Foreground

FOCAL = 220  # pixels; at this, a square of the sheet is at least 3 pixels high
TABLE_GRID = np.stack(np.meshgrid(*[np.linspace(-0.55, 0.55, 7)] * 2, [0.0]), -1).reshape(-1, 3)
SHEET_SIZE = (51, 31)  # pixels, at the least
CONTRAST, NOISE = 0.12, 3  # a share of the middle's brightness, and grey levels


def count_crossings(image: Image, foreground: Foreground) -> int:
    """The most pixels at which four squares meet, in any part of the table that is as large as the sheet."""
    lens, table = foreground.lens, foreground.table
    points = TABLE_GRID * (*table.size, 0) + (*table.center, 0)
    pixels = lens.project_unchecked(foreground.camera.inverse().apply(points))
    (left, top), (right, bottom) = np.clip([pixels.min(0), pixels.max(0)], 0, lens.size).astype(int).tolist()
    scale = min(FOCAL / lens.focal[0], 1)
    if min(right - left, bottom - top) * scale < 8:
        return 0
    small = cv2.resize(image[top:bottom, left:right], None, fx=scale, fy=scale)
    crossings = _crossings(cv2.extractChannel(small, 1))
    return int(cv2.boxFilter(crossings, -1, SHEET_SIZE, normalize=False).max())


def _crossings(grey: Image) -> Numbers:
    """1 where two opposite neighbours are bright, the other two dark, and the middle between. A thin line's is not."""
    middle = grey[1:-1, 2:-2]
    square = grey[:-2, :-4], grey[2:, 4:], grey[:-2, 4:], grey[2:, :-4]
    diamond = grey[1:-1, :-4], grey[1:-1, 4:], grey[:-2, 2:-2], grey[2:, 2:-2]
    step = np.zeros_like(middle)
    for a, b, c, d in (square, diamond):
        for bright, dark in ((cv2.min(a, b), cv2.max(c, d)), (cv2.min(c, d), cv2.max(a, b))):
            step = cv2.max(step, cv2.min(cv2.subtract(bright, middle), cv2.subtract(middle, dark)))
    return np.asarray(step > cv2.convertScaleAbs(middle, alpha=CONTRAST, beta=NOISE)).view(np.uint8)
