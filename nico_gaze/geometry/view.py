"""Virtual pinhole cameras, sampled from a raw image without undistorting all of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Pixels, RotationMatrix, Vectors
from nico_gaze.geometry.lens import Lens

GRID_ANGLE = 0.035  # radians between exactly projected points; between them the error is under 0.2 px
OUTSIDE = -1e4

Sampler = Callable[[Image], Image]


@dataclass(frozen=True)
class View:
    rotation: RotationMatrix  # from the view's optical frame to the camera's
    focal: float
    size: tuple[int, int]

    @property
    def centre(self) -> Pixels:
        return np.array([self.size[0] - 1, self.size[1] - 1]) / 2

    def rays(self, pixels: Pixels) -> Vectors:
        """Camera-frame rays through the view's pixels, with unit depth along its axis."""
        return (pixels - self.centre) @ (self.rotation[:, :2].T / self.focal) + self.rotation[:, 2]

    def pixels(self, rays: Vectors) -> Pixels:
        local = rays @ self.rotation
        return local[..., :2] * (self.focal / local[..., 2:]) + self.centre

    def source_pixels(self, lens: Lens) -> Pixels:
        """For each of the view's pixels, where it lies in the raw image."""
        step = 1 << int(min(max(math.log2(self.focal * GRID_ANGLE), 0), 4))
        coarse = lens.project(self.rays(_grid(self.size, step))).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=step, fy=step)
        if np.isnan(coarse).any():
            fine[np.isnan(fine)] = OUTSIDE
        return fine[step : step + self.size[1], step : step + self.size[0]]

    def sample(self, image: Image, lens: Lens) -> Image:
        """What this view sees: black wherever the lens does not."""
        return sample_at(image, self.source_pixels(lens))

    def sample_smoothly(self, image: Image, lens: Lens) -> Image:
        """Like `sample`, but averages the raw pixels where they are much finer than the view's."""
        return self.sampler(lens)(image)

    def sampler(self, lens: Lens) -> Sampler:
        """`sample_smoothly` for several images, with its map worked out once."""
        factor = min(round(lens.focal[0] / self.focal), 4)
        if factor < 2:
            return partial(sample_at, source_pixels=self.source_pixels(lens))
        larger = View(self.rotation, self.focal * factor, (self.size[0] * factor, self.size[1] * factor))
        pixels = larger.source_pixels(lens)
        return lambda image: cv2.resize(sample_at(image, pixels), self.size, interpolation=cv2.INTER_AREA)


def sample_at(image: Image, source_pixels: Pixels) -> Image:
    return cv2.remap(image, source_pixels, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


@cache
def _grid(size: tuple[int, int], step: int) -> Pixels:
    """Centres of the cells that `cv2.resize` spreads over a view, with one to spare on each side."""
    x, y = ((np.arange(-1, -(-extent // step) + 1) + 0.5) * step - 0.5 for extent in size)
    return np.stack(np.meshgrid(x, y), -1)
