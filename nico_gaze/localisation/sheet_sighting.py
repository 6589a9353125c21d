"""Noticing the sheet cheaply, and the camera's pose and zoom as one view of it gives them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares

from nico_gaze.finding.board_pose import as_pose, as_vector, offsets_of, rms, rough_pose
from nico_gaze.finding.sheet import find_sheet
from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.thumbnail import FLAT, Thumbnail

BLOCK = 6  # pixels of a thumbnail
BUSY = 22  # the mean grey levels by which print differs from its surroundings
LEAST_BLOCKS = 4  # of new print, that are worth a search
TABLE_MARGIN = 0.1  # metres
MAX_ERROR = 0.004  # radians, RMS; a sheet that fits worse is bent or blurred
LEAST_ERROR = 0.4  # pixels; paper is never quite flat
LEAST_ZOOM = 0.03  # a smaller change is within what one view can be wrong by


class PrintDetector:
    """A search for the sheet costs as much as two frames, so it waits for something like print on the table."""

    def __init__(self) -> None:
        self._known: Numbers | None = None

    def sees_new(self, thumbnail: Thumbnail, foreground: Foreground) -> bool:
        differences = cv2.blur(cv2.absdiff(thumbnail.contrast, (FLAT,)), (2 * BLOCK + 1,) * 2)  # type: ignore[call-overload]
        levels = differences[BLOCK // 2 :: BLOCK, BLOCK // 2 :: BLOCK]
        if self._known is None or self._known.shape != levels.shape:
            self._known = np.zeros(levels.shape, bool)
        self._known &= levels > BUSY / 2
        rows, columns = np.nonzero((levels > BUSY) & ~self._known)
        if len(rows) < LEAST_BLOCKS:
            return False
        directions = foreground.directions(thumbnail.to_image(BLOCK * (np.stack([columns, rows], 1) + 0.5)))
        if foreground.meets_table(directions, TABLE_MARGIN).sum() < LEAST_BLOCKS:
            return False
        self._known |= levels > BUSY
        return True


@dataclass(frozen=True)
class SheetSighting:
    sheet: Pose  # in the camera's frame
    zoom: float  # over that of the lens
    uncertainty: Uncertainty
    pixels: Pixels


def sight_sheet(image: Image, lens: Lens, zoom: float, scale: float) -> SheetSighting | None:
    """`zoom` stands unless the sheet shows another. It was printed at `scale`."""
    found = find_sheet(image, lens.zoomed(zoom))
    if found is None or (rough := rough_pose(found, lens.zoomed(zoom))) is None:
        return None

    def offsets(unknowns: Numbers, log_zoom: float) -> Numbers:
        return offsets_of(found, lens.zoomed(zoom * math.exp(log_zoom)), as_pose(unknowns)).ravel()

    free = least_squares(lambda x: offsets(x, np.clip(x[6], -2, 2)), np.append(as_vector(rough), 0), method="lm")
    noise = max(rms(free.fun.reshape(-1, 2)), LEAST_ERROR)
    zoom_sigma = noise * math.sqrt(np.linalg.pinv(free.jac.T @ free.jac)[6, 6])
    fit, change = free, float(free.x[6])
    if abs(change) < max(3 * zoom_sigma, LEAST_ZOOM):
        fit, change, zoom_sigma = least_squares(offsets, as_vector(rough), method="lm", args=(0.0,)), 0.0, 0.0
    zoom *= math.exp(change)
    if rms(fit.fun.reshape(-1, 2)) > MAX_ERROR * lens.focal[0] * zoom:
        return None
    pose = as_pose(fit.x)
    pose = Pose(pose.rotation, pose.position * scale)
    angle = noise * math.sqrt(np.linalg.pinv(fit.jac.T @ fit.jac).diagonal()[:3].max())
    return SheetSighting(pose, zoom, Uncertainty(angle * math.hypot(*pose.position), angle, zoom_sigma), found.pixels)
