"""Virtual pinhole cameras, sampled from a raw image without undistorting all of it."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Matrix, Pixels, RotationMatrix, Vector, Vectors
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens

GRID_ANGLE = 0.035  # radians between exactly projected points; between them the error is under 0.2 px
OUTSIDE = -1e4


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

    def sampler(self, lens: Lens) -> "Sampler":
        """`sample_smoothly` for several images, with its map worked out once."""
        factor = min(max(round(lens.focal[0] / self.focal), 1), 4)
        larger = View(self.rotation, self.focal * factor, (self.size[0] * factor, self.size[1] * factor))
        return Sampler(larger.source_pixels(lens), self.size)

    def turned(self, axis: Vector) -> "View":
        return View(optical_frame(axis, self.rotation[:, 1]), self.focal, self.size)


class Sampler:
    def __init__(self, source_pixels: Pixels, size: tuple[int, int]) -> None:
        self._size, self._pixels = size, source_pixels
        self._whole, self._fractions = _in_fixed_point(source_pixels)

    @property
    def stretch(self) -> Matrix:
        """From a step in the view's pixels to one in the image's, at the view's middle."""
        rows, columns, _ = self._pixels.shape
        row, column, step = rows // 2, columns // 2, 4 * rows // self._size[1]
        here = self._pixels[row, column]
        return np.array([self._pixels[row, column + step] - here, self._pixels[row + step, column] - here]).T / 4

    def __call__(self, image: Image, offset: tuple[int, int] = (0, 0)) -> Image:
        """`offset` moves it by whole pixels of the image."""
        whole = cv2.add(self._whole, (*offset, 0, 0)) if any(offset) else self._whole  # type: ignore[call-overload]
        picture = cv2.remap(image, whole, self._fractions, cv2.INTER_LINEAR)
        return (
            picture if len(picture) == self._size[1] else cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        )


def sample_at(image: Image, source_pixels: Pixels) -> Image:
    return cv2.remap(image, *_in_fixed_point(source_pixels), cv2.INTER_LINEAR)


def _in_fixed_point(source_pixels: Pixels) -> tuple[Pixels, Pixels]:
    """Whole pixels and their 32nds. OpenCV 4 always samples by these; OpenCV 5 takes 60% longer with floats."""
    return cv2.convertMaps(source_pixels, None, cv2.CV_16SC2)  # type: ignore[call-overload]


@cache
def _grid(size: tuple[int, int], step: int) -> Pixels:
    """Centres of the cells that `cv2.resize` spreads over a view, with one to spare on each side."""
    x, y = ((np.arange(-1, -(-extent // step) + 1) + 0.5) * step - 0.5 for extent in size)
    return np.stack(np.meshgrid(x, y), -1)
