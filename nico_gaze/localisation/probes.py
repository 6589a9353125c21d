"""A few pixels around each of some corners. They tell in microseconds whether those have stayed where they were."""

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels

GRID = np.stack(np.meshgrid(np.arange(-1.5, 2), np.arange(-1.5, 2)), -1).reshape(-1, 2)
CENTRING = np.eye(len(GRID)) - 1 / len(GRID)  # takes the mean out
SPACING = 1 / 270  # of the image's longer side; a shift of this much is noticed
ALIKE = 0.8  # the correlation with what was there
GLANCED = 12  # corners
UNCHANGED = 0.35  # the difference, over the corners' own contrast


class Glance:
    """Quicker still: whether some of the corners have the very grey levels that they had, give or take noise."""

    def __init__(self, image: Image, places: Numbers) -> None:
        self._shape, self._places, self._levels = image.shape, places, image.take(places)
        self._tolerance = UNCHANGED * float(np.abs(self._levels @ CENTRING).sum())

    def is_unchanged(self, image: Image) -> bool:
        if image.shape != self._shape:
            return False
        return cv2.norm(image.take(self._places), self._levels, cv2.NORM_L1) < self._tolerance


class Probes:
    def __init__(self, image: Image, corners: Pixels) -> None:
        self._shape = image.shape
        height, width = image.shape[:2]
        pixels = np.rint(corners[:, None] + GRID * SPACING * max(height, width)).astype(int)
        rows, columns = pixels[..., 1].clip(0, height - 1), pixels[..., 0].clip(0, width - 1)
        self._places = (rows * width + columns) * 3 + 1  # of their green
        levels = image.take(self._places) @ CENTRING
        self._patterns = levels / np.sqrt(np.einsum("ij,ij->i", levels, levels) + 1)[:, None]

    def held(self, image: Image) -> Numbers:
        """Whether each corner is still there, in whatever light."""
        if image.shape != self._shape:
            return np.zeros(len(self._patterns), bool)
        levels = image.take(self._places) @ CENTRING
        correlations = np.einsum("ij,ij->i", levels, self._patterns)
        return np.asarray(correlations > ALIKE * np.sqrt(np.einsum("ij,ij->i", levels, levels) + 1))

    def glance(self, image: Image) -> "Glance":
        return Glance(image, self._places[:: max(len(self._places) // GLANCED, 1)].copy())

    def keep(self, kept: Numbers) -> None:
        self._places, self._patterns = self._places[kept], self._patterns[kept]
