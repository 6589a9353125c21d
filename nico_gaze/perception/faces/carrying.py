"""Carrying a face from one frame to the next without the mesh, for as long as its eyes' picture only slides."""

from dataclasses import replace

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.view import Sampler
from nico_gaze.perception.faces.face import Face

LONGEST = 0.15  # seconds
SHRINK = 2  # the strip is compared at this much less
FURTHEST = 2.5  # pixels of the small strip
CHANGED = 0.2  # what is left after the slide, over the strip's contrast, in the place where it is most
MARGIN = np.s_[3:-3, 3:-3]


def _small(strip: Image) -> Image:
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)


class Carrier:
    """Lucas and Kanade's alignment, against the last frame that the mesh saw."""

    def __init__(self, face: Face, sampler: Sampler, shot: Shot) -> None:
        self._face, self._sampler, self._stamp, self._lens = face, sampler, shot.stamp, shot.lens
        small = _small(face.strip)
        self._key = small[MARGIN]
        slopes = np.array([cv2.Sobel(small, -1, *axis, scale=1 / 8)[MARGIN].ravel() for axis in ((1, 0), (0, 1))])
        self._solver = np.linalg.inv(slopes @ slopes.T + np.eye(2, dtype=np.float32)) @ slopes
        self._contrast = float(self._key.std())
        self._shift = np.zeros(2, np.float32)

    def carry(self, shot: Shot) -> Face | None:
        """None once the lids, the irises or the head's turn have changed the picture."""
        if not 0 < shot.stamp - self._stamp < LONGEST or shot.lens is not self._lens:
            return None
        strip = self._sampler(shot.image)
        small = _small(strip)
        for _ in range(2):
            self._shift -= self._solver @ self._difference(small).ravel()
            if np.abs(self._shift).max() > FURTHEST:
                return None
        left_over = cv2.blur(np.abs(self._difference(small)), (8, 5))
        if left_over.max() > CHANGED * self._contrast:
            return None
        view, points = self._face.strip_view, self._face.points
        slide = view.rotation[:, :2] @ self._shift * (SHRINK / view.focal)
        return replace(self._face, strip=strip, points=points + slide.astype(np.float32))

    def _difference(self, small: Image) -> Numbers:
        rows, columns = self._key.shape
        x, y = self._shift.tolist()
        centre = (small.shape[1] - 1) / 2 + x, (small.shape[0] - 1) / 2 + y
        return cv2.getRectSubPix(small, (columns, rows), centre) - self._key
