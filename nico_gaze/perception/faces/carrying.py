"""Carrying a face from one frame to the next without the mesh, for as long as its eyes' picture only slides."""

import math
from dataclasses import replace

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Matrix, Numbers, Pixels, Vector
from nico_gaze.geometry.view import Sampler, View
from nico_gaze.perception.faces.face import Face

LONGEST = 0.21  # seconds
SHRINK = 2  # the strip is compared at this much less
FURTHEST = 3.5  # pixels of the small strip, from where it was expected
CHANGED = 0.4  # what is left after the slide, over the strip's contrast, in the place where it is most
LOST = 0.3  # and on average
MOST_STEPS, SETTLED = 6, 0.15  # of the alignment; and the pixels of a step that ends it
EYES = np.s_[5:-5, 7:-7]
MARGIN = np.s_[3:-3, 3:-3]


def _small(strip: Image) -> Image:
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)


def _slope(picture: Image, across: int, down: int) -> Image:
    return cv2.Sobel(picture, -1, across, down, scale=1 / 8)


def _inverse(matrix: Matrix) -> Matrix:
    """All zeros if there is none."""
    return cv2.invert(matrix)[1]


class Carrier:
    """Lucas and Kanade's alignment, against the last frame that the mesh saw."""

    def __init__(self, face: Face, sampler: Sampler, aimed: View, shot: Shot) -> None:
        """`aimed` is the mesh's view of the face."""
        self._face, self._sampler, self._aimed, self._time, self._lens = face, sampler, aimed, shot.time, shot.lens
        small = _small(face.strip)
        self._key = small[MARGIN]
        slopes = np.array([slope[MARGIN].ravel() for slope in (_slope(small, 1, 0), _slope(small, 0, 1))])
        self._solver = _inverse(slopes @ slopes.T + np.eye(2, dtype=np.float32)) @ slopes
        self._contrast = float(cv2.meanStdDev(self._key)[1][0, 0])
        self._to_image = SHRINK * sampler.stretch
        self._from_image = _inverse(self._to_image)
        self._slide = self._step = np.zeros(2)  # in the small strip's pixels: in all, and in the last frame
        self.is_on_face = False  # whether `view` is sure to be, after the last `carry`

    @property
    def view(self) -> View:
        """For the mesh, aimed at where the face has slid to."""
        return self._aimed.turned(self._aimed.rotation[:, 2] + self._as_turn(self._slide))

    def carry(self, shot: Shot) -> Face | None:
        """None once the lids, the irises or the head's turn have changed the picture."""
        self.is_on_face = False
        if shot.time - self._time >= 2 * LONGEST or shot.lens is not self._lens:
            return None
        expected = self._slide + self._step
        offset = np.rint(self._to_image @ expected)
        strip, sampled = self._sampler(shot.image, tuple(offset.tolist())), self._from_image @ offset
        small, shift = _small(strip), expected - sampled
        for _ in range(MOST_STEPS):
            difference = self._difference(small, shift)
            correction = self._solver @ difference.ravel()
            shift = shift - correction
            if not math.hypot(*shift) < FURTHEST:
                return None
            if math.hypot(*correction) < SETTLED:
                break
        self._step, self._slide = sampled + shift - self._slide, sampled + shift
        left_over = cv2.blur(np.abs(difference), (8, 5))
        self.is_on_face = cv2.mean(left_over)[0] < LOST * self._contrast
        if left_over[EYES].max() > CHANGED * self._contrast or shot.time - self._time >= LONGEST:
            return None
        face, view = self._face, self._face.strip_view
        return replace(
            face,
            points=face.points + self._as_turn(self._slide).astype(np.float32),
            strip=strip,
            strip_view=view.turned(view.rotation[:, 2] + self._as_turn(sampled)) if offset.any() else view,
            eye_places=face.eye_places + offset / self._lens.size,
        )

    def _as_turn(self, slide: Pixels) -> Vector:
        view = self._face.strip_view
        return view.rotation[:, :2] @ slide * (SHRINK / view.focal)

    def _difference(self, small: Image, shift: Pixels) -> Numbers:
        rows, columns = self._key.shape
        x, y = shift.tolist()
        centre = (small.shape[1] - 1) / 2 + x, (small.shape[0] - 1) / 2 + y
        return cv2.getRectSubPix(small, (columns, rows), centre) - self._key
