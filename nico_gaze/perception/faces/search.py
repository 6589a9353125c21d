"""Looking for new faces all over the lens's field, a few tiles a frame."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from nico_gaze.geometry.arrays import Image, Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.tiles import Field
from nico_gaze.geometry.view import View, sample_at
from nico_gaze.perception.faces.landmarks import view_of_detection
from nico_gaze.perception.faces.models import INPUT_SIZE, Detection, FaceDetector

WIDEST_TILE = math.radians(76)
COARSEST = 8  # raw pixels to one of a tile's, beyond which a face with 25 between its pupils is missed
OVERVIEW, WIDEST_OVERVIEW = 2.6, math.radians(135)  # times as wide as the image, and at the most
SMALLEST_IN_OVERVIEW = 12  # pixels; a smaller face is placed badly there, and well in another tile

Found = list[tuple[Detection, View]]  # with the tile that each is in


class _Picture(NamedTuple):
    image: Image
    tile: View
    smallest: int  # pixels of a face that counts in it


def search_tiles(lens: Lens) -> list[View]:
    """Overlapping views that cover all that the lens sees, the overview first."""
    field = Field.of(lens)
    span = field.span
    # A narrow lens gives distant faces enough pixels, so it gets a second, closer layer.
    widths = [WIDEST_TILE] if span > WIDEST_TILE else [span * 1.1, span * 0.6]
    widths[-1] = min(widths[-1], 2 * math.atan(COARSEST * INPUT_SIZE / 2 / lens.focal[0]))
    # The detector misses a face that fills its picture, so one view sees the whole image small.
    overview = min(2 * math.atan(OVERVIEW * math.tan(min(span, WIDEST_OVERVIEW) / 2)), WIDEST_OVERVIEW)
    closer = [tile for width in widths for tile in field.tiles(width, INPUT_SIZE)]
    return [field.middle_tile(overview, INPUT_SIZE), *closer]


class FaceSearch:
    def __init__(self, detector: FaceDetector, second_detector: FaceDetector) -> None:
        """`second_detector` runs on this search's own thread, so nothing else may use it."""
        self._detector, self._second_detector = detector, second_detector
        self._lens: Lens | None = None
        self._tiles: list[tuple[View, Pixels]] = []  # each with its `source_pixels`
        self._progress = 0.0  # in tiles
        self._worker = ThreadPoolExecutor(1, "face_search")
        self._pending: Future[Found] | None = None

    def advance(self, image: Image, lens: Lens, share: float, at_once: bool) -> list[View]:
        """Search the next `share` of the field; views aimed at the faces there, the surest first.

        Unless they are wanted `at_once`, the search runs beside the frame's other work, and the next call gives them.
        """
        found = self._collect()
        if lens != self._lens:
            self._tiles = [(tile, np.ascontiguousarray(tile.source_pixels(lens))) for tile in search_tiles(lens)]
            self._lens, self._progress = lens, 0.0
        start = self._progress
        end = start + min(share, 1) * len(self._tiles)
        self._progress = end % len(self._tiles)
        indices = range(int(start), int(end))
        if handed_over := indices[1::2] if at_once else indices:
            # The pictures are cut here, because the caller may fill its image anew before the other thread is done.
            self._pending = self._worker.submit(_detect, self._second_detector, self._pictures(image, handed_over))
        if at_once:
            found = _detect(self._detector, self._pictures(image, indices[::2])) + self._collect()
        return [view_of_detection(tile, face) for face, tile in sorted(found, key=lambda pair: -pair[0].score)]

    def _collect(self) -> Found:
        pending, self._pending = self._pending, None
        return pending.result() if pending else []

    def _pictures(self, image: Image, indices: range) -> list[_Picture]:
        pictures = []
        for index in indices:
            tile, pixels = self._tiles[index % len(self._tiles)]
            smallest = SMALLEST_IN_OVERVIEW if index % len(self._tiles) == 0 else 0
            pictures.append(_Picture(sample_at(image, pixels), tile, smallest))
        return pictures


def _detect(detector: FaceDetector, pictures: Sequence[_Picture]) -> Found:
    return [
        (face, tile) for image, tile, smallest in pictures for face in detector.detect(image) if face.side >= smallest
    ]
