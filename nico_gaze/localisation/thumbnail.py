"""A small picture of a whole image, in which the light hardly shows."""

from functools import cached_property

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Pixels

WIDTH = 480  # pixels along the longer side
FLAT = 128  # the grey level of a pixel that is as bright as its surroundings
SURROUNDINGS = (31, 31)
NOISE_FLOOR = 16  # grey levels that are added before dividing, so that noise in the dark is not enlarged
BLACK = 8  # grey levels; beyond the image circle, and in borders
CLEARANCE = np.ones((15, 15), np.uint8)


class Thumbnail:
    """Nothing is worked out until it is asked for."""

    def __init__(self, image: Image, zoom: float = 1.0) -> None:
        """Things in an image that has been zoomed by `zoom` get their earlier size."""
        self.image = image
        self.scale = WIDTH / max(image.shape[:2]) / zoom
        margin = max(1 - zoom, 0) / 2
        self._corner = int(margin * image.shape[1]), int(margin * image.shape[0])

    def to_image(self, points: Pixels) -> Pixels:
        return (points + 0.5) / self.scale - 0.5 + self._corner

    def from_image(self, pixels: Pixels) -> Pixels:
        return (pixels - self._corner + 0.5) * self.scale - 0.5

    @cached_property
    def grey(self) -> Image:
        (left, top), (height, width) = self._corner, self.image.shape[:2]
        part = self.image[top : height - top, left : width - left]
        small = cv2.resize(part, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_LINEAR)
        return cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (3, 3), 0)

    @cached_property
    def contrast(self) -> Image:
        """Each pixel over its surroundings."""
        lifted = cv2.convertScaleAbs(self.grey, alpha=1 - NOISE_FLOOR / 255, beta=NOISE_FLOOR)
        return cv2.divide(lifted, cv2.blur(lifted, SURROUNDINGS), scale=FLAT)

    @cached_property
    def usable(self) -> Image:
        """Not 0 away from black areas, whose edges may belong to the camera and not to the room."""
        lit = cv2.threshold(cv2.blur(self.grey, (7, 7)), BLACK, 255, cv2.THRESH_BINARY)[1]
        return cv2.erode(lit, CLEARANCE, borderValue=(0,))
