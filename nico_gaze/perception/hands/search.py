"""Looking for new hands, in the tiles in which something has moved."""

import math

import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.tiles import Field
from nico_gaze.geometry.view import View
from nico_gaze.perception.hands.fit import view_of_palm
from nico_gaze.perception.hands.models import TILE_SIZE, PalmDetector
from nico_gaze.perception.hands.motion import eccentricity

TILE_WIDTH, NARROW = math.radians(64), math.radians(76)
AROUND_LOST = 2.2  # times as wide as the hand's last view
LEAST_MOTION, AMPLE_MOTION = 4.0, 100.0  # changed cells, as if in the middle of a tile


class HandSearch:
    def __init__(self, detector: PalmDetector, lens: Lens, cell_rays: Vectors) -> None:
        field = Field.of(lens)
        self._detector = detector
        # People are further from a narrow lens, so it gets a second, closer layer.
        widths = [TILE_WIDTH] if field.span > NARROW else [field.span, 0.55 * field.span]
        self._tiles = [tile for width in widths for tile in field.tiles(width, TILE_SIZE)]
        self._samplers = [tile.sampler(lens) for tile in self._tiles]
        self._weights = np.array([1 - eccentricity(cell_rays, tile) ** 2 for tile in self._tiles]).clip(0)
        self._motion = np.zeros(len(self._tiles))  # in each tile since it was searched
        self._waits = np.zeros(len(self._tiles))

    def notice(self, cells: Numbers) -> None:
        self._motion += self._weights[:, cells].sum(1)

    def search(self, image: Image, most_tiles: int) -> list[View]:
        """Views aimed at the palms, the surest first. Tiles take turns, so that a passer-by holds up no other."""
        is_due = self._motion >= LEAST_MOTION
        self._waits += is_due
        urgency = self._waits * np.sqrt(np.minimum(self._motion, AMPLE_MOTION))
        chosen = [index for index in np.lexsort([-self._motion, -urgency])[:most_tiles] if is_due[index]]
        self._motion[chosen] = self._waits[chosen] = 0
        found = [(palm, index) for index in chosen for palm in self._detector.detect(self._samplers[index](image))]
        found.sort(key=lambda pair: -pair[0].score)
        return [view_of_palm(self._tiles[index], palm) for palm, index in found]

    def aim_again(self, image: Image, lens: Lens, last: View) -> View | None:
        """At the palm that is nearest to where a hand has just been lost."""
        tile = View(last.rotation, last.focal * TILE_SIZE / last.size[0] / AROUND_LOST, (TILE_SIZE, TILE_SIZE))
        palms = self._detector.detect(tile.sample_smoothly(image, lens))
        nearest = min(palms, key=lambda palm: math.dist(palm.centre, tile.centre), default=None)
        return view_of_palm(tile, nearest) if nearest else None
