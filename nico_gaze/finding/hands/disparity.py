"""How far a hand is, by matching its picture between two cameras.

The landmarks are no use for this: each camera's guess of a hidden joint is its own.
"""

import math

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Numbers, Vectors
from nico_gaze.geometry.directions import cross, optical_frame, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.perception.hands.joints import BONES

PIXEL = 0.003  # metres on the hand
THICKNESS = 4  # pixels of each bone; with more, the background takes over
MISALIGNED = 3  # pixels across the baseline
LEAST_CORRELATION = 0.5
SCALES = (0.55, 1.45)  # of a hand, over an average adult's


def scale_by_disparity(joints: Vectors, first: Shot, other: Shot, relative: Pose) -> float | None:
    """By what factor its skin is further away than `joints` says. None if the other camera does not show it there.

    `joints` and `relative`, the other camera's pose, are in the first camera's frame.
    """
    ends = joints[np.array(BONES)]
    middle, baseline = ends.mean((0, 1)), relative.position
    axes, focal = optical_frame(middle, cross(middle, baseline)), math.hypot(*middle) / PIXEL
    half = np.abs(View(axes, focal, (1, 1)).pixels(ends)).max((0, 1)) + THICKNESS / 2
    width, height = (2 * np.ceil(half).astype(int)).tolist()
    view = View(axes, focal, (width, height))
    mask = np.zeros((height, width), np.uint8)
    cv2.polylines(mask, list(view.pixels(ends).round().astype(np.int32)), False, 1, THICKNESS)

    # The other camera's view runs along the line on which the hand can lie, and shows it at the same size.
    near, far = (unit(limit * middle - baseline) for limit in SCALES)
    other_focal = math.dist(middle, baseline) / PIXEL
    size = width + math.ceil(math.dist(near, far) * other_focal), height + 2 * MISALIGNED
    strip = View(relative.rotation.T @ optical_frame(near + far, axes[:, 1]), other_focal, size)
    pixel = _match(view.sample_smoothly(first.image, first.lens), mask, strip.sample_smoothly(other.image, other.lens))
    if pixel is None:
        return None
    ray = relative.rotation @ strip.rays(pixel + view.centre)
    across = cross(axes[:, 1], ray)
    return float(baseline @ across / (middle @ across))


def _match(template: Image, mask: Image, strip: Image) -> Numbers | None:
    """The template's corner in the strip. A best match at the strip's end is none."""
    scores = cv2.matchTemplate(strip, template, cv2.TM_CCOEFF_NORMED, mask=mask)
    _, best, _, (x, y) = cv2.minMaxLoc(np.nan_to_num(scores, posinf=0, neginf=0))
    if best < LEAST_CORRELATION or not 0 < x < scores.shape[1] - 1:
        return None
    before, at, after = scores[y, x - 1 : x + 2]
    return np.array([x + (before - after) / (2 * (before + after - 2 * at) - 1e-9), y])
