"""The colours that set an object apart. Unlike its picture, they still show between the fingers that hold it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.finding.table_views import upright_view
from nico_gaze.finding.watch import Sight
from nico_gaze.geometry.arrays import Numbers, Vector, Vectors
from nico_gaze.geometry.directions import unit

RADIUS = 6  # pixels of an object
SAME = 0.07  # between two colours, as `_colours` gives them
BRIGHTNESS_WEIGHT = 0.08  # a hand's shadow changes the brightness, and hardly the hue
LEAST_DISTINCT = 0.3  # of an object's middle; with less, it cannot be told from its surroundings


def _colours(bgr: Numbers) -> Numbers:
    """Two shares of colour, and the logarithm of the brightness."""
    lifted = bgr.reshape(-1, 3).astype(np.float32) + 12  # so that the noise of dark pixels is no colour
    total = lifted.sum(1, keepdims=True)
    return np.hstack([lifted[:, ::2] / total, BRIGHTNESS_WEIGHT * np.log(total)])


def _is_among(colours: Numbers, others: Numbers) -> Numbers:
    differences = colours[:, None] - others
    return (np.einsum("ijk,ijk->ij", differences, differences) < SAME**2).any(1)


def _disc(sight: Sight, centre: Vector, radius: float, reach: float) -> tuple[Numbers, Vectors, Numbers]:
    """Out to `reach` radii: each pixel's colour, its ray in the workspace's frame, and its radii from the centre."""
    offset, side = centre - sight.camera.position, 2 * math.ceil(RADIUS * reach)
    view = upright_view(sight.camera, offset, RADIUS * math.hypot(*offset) / radius, (side, side))
    pixels = np.indices((side, side))[::-1].reshape(2, -1).T
    radii = np.linalg.norm(pixels - view.centre, axis=1) / RADIUS
    inside = radii <= reach
    colours = _colours(view.sample(sight.shot.image, sight.shot.lens))
    return colours[inside], view.rays(pixels[inside]) @ sight.camera.rotation.T, radii[inside]


@dataclass(frozen=True)
class Palette:
    colours: Numbers
    centre: Vector  # of the object, when they were taken
    radius: float  # metres

    @classmethod
    def of(cls, sight: Sight, centre: Vector, radius: float) -> "Palette | None":
        colours, _, radii = _disc(sight, centre, radius, reach=2.2)
        middle, around = colours[radii < 0.8][::2], colours[radii > 1.8]
        differences = np.linalg.norm(middle[:, None] - around[::3], axis=2)
        is_distinct = (differences < 1.5 * SAME).mean(1) < 0.15  # a neighbour may share them
        return cls(middle[is_distinct], centre, radius) if is_distinct.mean() >= LEAST_DISTINCT else None

    def without_skin(self, sight: Sight, palm: Vector) -> "Palette | None":
        """None if the object has the colour of this hand."""
        skin = np.median(_disc(sight, palm, 0.02, reach=1)[0], 0)
        is_distinct = np.linalg.norm(self.colours - skin, axis=1) > 1.5 * SAME
        return replace(self, colours=self.colours[is_distinct]) if is_distinct.mean() > 0.5 else None

    def share_at(self, sight: Sight, centre: Vector) -> float:
        return float(_is_among(_disc(sight, centre, self.radius, reach=0.8)[0], self.colours).mean())

    def find_near(self, sight: Sight, before: Sight, centre: Vector, reach: float, least: float) -> Vector | None:
        """The ray to its middle, if the share `least` of it shows within `reach` metres.

        What had its colours `before` it was touched is another thing, such as a chair behind the hand.
        """
        radii = min(1 + reach / self.radius, 4)
        colours, rays, _ = _disc(sight, centre, self.radius, radii)
        is_match = _is_among(colours, self.colours[::2])
        was_match = _is_among(_disc(before, centre, self.radius, radii)[0][is_match], self.colours[::2])
        matches, offset = rays[is_match], self.centre - sight.camera.position
        was_itself = np.linalg.norm(unit(matches) - unit(offset), axis=1) * math.hypot(*offset) < 1.3 * self.radius
        matches = matches[was_itself | ~was_match]
        share = len(matches) / (math.pi * RADIUS**2)
        return unit(np.median(matches, 0)) if least <= share < 2.5 else None  # more is a sleeve or a cloth
