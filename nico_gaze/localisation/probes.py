"""A few pixels around each of some corners. They tell in microseconds whether those have stayed where they were."""

import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels

GRID = np.stack(np.meshgrid(np.arange(-1.5, 2), np.arange(-1.5, 2)), -1).reshape(-1, 2)
SPACING = 1 / 270  # of the image's longer side; a shift of this much is noticed
ALIKE = 0.8  # the correlation with what was there


class Probes:
    def __init__(self, image: Image, corners: Pixels) -> None:
        self._shape = image.shape
        height, width = image.shape[:2]
        pixels = np.rint(corners[:, None] + GRID * SPACING * max(height, width)).astype(int)
        self._rows, self._columns = pixels[..., 1].clip(0, height - 1), pixels[..., 0].clip(0, width - 1)
        self._patterns = self._sample(image)

    def held(self, image: Image) -> Numbers:
        """Whether each corner is still there."""
        if image.shape != self._shape:
            return np.zeros(len(self._patterns), bool)
        return np.asarray(np.einsum("ij,ij->i", self._sample(image), self._patterns) > ALIKE)

    def keep(self, kept: Numbers) -> None:
        self._rows, self._columns, self._patterns = self._rows[kept], self._columns[kept], self._patterns[kept]

    def _sample(self, image: Image) -> Numbers:
        """Without their brightness and contrast."""
        levels = image[self._rows, self._columns, 1].astype(np.float32)
        levels -= levels.mean(1, keepdims=True)
        return levels / np.sqrt(np.einsum("ij,ij->i", levels, levels) + 1)[:, None]
