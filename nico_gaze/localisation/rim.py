"""Where a fisheye's image circle ends. Unlike the rest of the background, the lens itself says where that must be."""

import math
from functools import lru_cache

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens, lens_at_zoom

PERIOD = 0.5  # seconds
DARK, LIT = 28, 45  # grey levels
# In focal lengths from the centre. No fisheye's circle ends before the first or reaches the last.
INSIDE, NARROWEST, WIDEST = (0.5, 0.7), 1.0, 2.15


@lru_cache(8)
def _probes(lens: Lens) -> list[tuple[Numbers, Numbers]]:
    """Rows and columns of pixels well inside the circle, toward its rim, and beyond it."""
    columns, rows = np.meshgrid(*(np.linspace(0, extent - 1, 33).astype(int) for extent in lens.size))
    radii = np.hypot(columns - lens.centre[0], rows - lens.centre[1]) / lens.focal[0]
    rim = (radii > NARROWEST) & (radii < min(math.pi / 2, lens.valid_radius / lens.focal[0]))
    return [(rows[ring], columns[ring]) for ring in ((radii > INSIDE[0]) & (radii < INSIDE[1]), rim, radii > WIDEST)]


def _contradicts(image: Image, lens: Lens) -> bool:
    """Whether there is picture where this lens has none, or a black surround where it has picture."""
    if lens.model != "equidistant":
        return False
    inside, rim, beyond = (image[rows, columns, 1] for rows, columns in _probes(lens))

    def mostly(flags: Numbers, share: float) -> bool:
        return len(flags) >= 12 and int(np.count_nonzero(flags)) > share * len(flags)

    return mostly(beyond > LIT, 0.45) or (mostly(rim < DARK, 0.97) and mostly(inside > LIT, 0.75))


class Rim:
    def __init__(self) -> None:
        self._checked_at, self._is_off = -math.inf, False

    def contradicts(self, shot: Shot, zoom: float) -> bool:
        if self._is_off or shot.time - self._checked_at >= PERIOD:
            self._checked_at, self._is_off = shot.time, _contradicts(shot.image, lens_at_zoom(shot.lens, zoom))
        return self._is_off
