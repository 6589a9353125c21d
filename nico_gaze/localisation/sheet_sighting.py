"""A camera's pose and zoom, as one view of the sheet gives them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nico_gaze.finding.board_pose import as_pose, as_vector, offsets_of, rms, rough_pose
from nico_gaze.finding.sheet import find_sheet
from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.uncertainty import Uncertainty

MAX_ERROR = 0.004  # radians, RMS; a sheet that fits worse is bent or blurred
LEAST_ERROR = 0.4  # pixels; paper is never quite flat
LEAST_ZOOM = 0.03  # a smaller change is within what one view can be wrong by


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
