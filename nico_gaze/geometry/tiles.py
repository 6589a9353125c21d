"""Square views that together cover all that a lens sees."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles
from nico_gaze.geometry.directions import direction_from_angles, optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View

TILE_SPACING = 0.7  # of a tile's width, so that what one tile cuts is whole in the next


def _tile(yaw: float, pitch: float, width: float, pixels: int) -> View:
    rotation = optical_frame(direction_from_angles([yaw, pitch]) * [1, 1, -1])
    return View(rotation, pixels / 2 / math.tan(width / 2), (pixels, pixels))


def _centres(first: float, last: float, width: float) -> Angles:
    spare = max(last - first - width, 0)
    return (first + last) / 2 + np.linspace(-spare, spare, 1 + math.ceil(spare / (TILE_SPACING * width))) / 2


@dataclass(frozen=True)
class Field:
    """The least and the most yaw and pitch that a lens sees."""

    low: Angles
    high: Angles

    @classmethod
    def of(cls, lens: Lens) -> "Field":
        columns, rows = (np.linspace(0, extent - 1, 65) for extent in lens.size)
        rays = lens.unproject(np.stack(np.meshgrid(columns, rows), -1)).reshape(-1, 3)
        rays = rays[~np.isnan(rays[:, 0])]
        yaws, pitches = np.arctan2(rays[:, 0], rays[:, 2]), -np.arcsin(rays[:, 1])
        angles = np.stack([yaws, pitches], 1)
        return cls(angles.min(0), angles.max(0))

    @property
    def span(self) -> float:
        return float((self.high - self.low).max())

    def middle_tile(self, width: float, pixels: int) -> View:
        yaw, pitch = (self.low + self.high) / 2
        return _tile(yaw, pitch, width, pixels)

    def tiles(self, width: float, pixels: int) -> list[View]:
        yaws, pitches = (_centres(first, last, width) for first, last in zip(self.low, self.high, strict=True))
        return [_tile(yaw, pitch, width, pixels) for pitch in pitches for yaw in yaws]
