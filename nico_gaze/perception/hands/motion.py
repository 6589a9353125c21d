"""Where the picture has changed. Hands are only looked for there."""

import math

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View

CELLS = 160  # along the image's longer side
SAMPLES = 4  # along each side of a cell; their mean has little noise
CHANGE = 12  # grey levels, in any colour


class Motion:
    def __init__(self, lens: Lens) -> None:
        scale = CELLS / max(lens.size)
        self._size = math.ceil(lens.size[0] * scale), math.ceil(lens.size[1] * scale)
        columns, rows = ((np.arange(n) + 0.5) * side / n - 0.5 for n, side in zip(self._size, lens.size, strict=True))
        pixels = np.stack(np.meshgrid(columns, rows), -1).reshape(-1, 2)
        self.rays: Vectors = np.nan_to_num(lens.unproject(pixels))  # one for each cell; zero outside the lens's circle
        self._reference: Image | None = None

    def changed_cells(self, image: Image) -> Numbers:
        """Their indices; at first, all. A cell is compared with its last change, so that slow motion adds up."""
        fine = cv2.resize(image, (SAMPLES * self._size[0], SAMPLES * self._size[1]), interpolation=cv2.INTER_NEAREST)
        cells = cv2.resize(fine, self._size, interpolation=cv2.INTER_AREA)
        if self._reference is None:
            self._reference = cells
            return np.arange(len(self.rays))
        blue, green, red = cv2.split(cv2.absdiff(cells, self._reference))
        changed = np.maximum(np.maximum(blue, green), red) > CHANGE
        self._reference[changed] = cells[changed]
        return np.flatnonzero(changed)


def eccentricity(rays: Vectors, view: View) -> Numbers:
    """How far each ray is from the view's middle: 1 at its edge."""
    x, y, z = (rays @ view.rotation).T
    in_front = np.maximum(z, 1e-6)
    tangent = np.maximum(np.abs(x), np.abs(y)) / in_front
    return np.where(z > 0, tangent * view.focal / (view.size[0] / 2), math.inf)
