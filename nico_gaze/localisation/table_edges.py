"""The edges on and around the table. Where the room shows corners in only one part of the image, those may be a
screen or a passer-by. The edges cannot measure a turn, but they can tell that there has been none.
"""

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image
from nico_gaze.localisation.flow import strongest_in_cells
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.probes import Probes
from nico_gaze.localisation.thumbnail import Thumbnail

STRONG = 40  # Sobel's response
FEWEST = 4  # edges of each direction, since an edge does not show a move along itself
IN_PLACE = 0.6  # their share


class TableEdges:
    def __init__(self, thumbnail: Thumbnail, foreground: Foreground) -> None:
        self._probes = []
        for across, down in ((1, 0), (0, 1)):
            slopes = np.abs(cv2.Sobel(cv2.pyrDown(thumbnail.contrast), cv2.CV_32F, across, down))
            pixels = thumbnail.to_image(strongest_in_cells(slopes, thumbnail, STRONG))
            self._probes.append(Probes(thumbnail.image, pixels[foreground.shows_table(pixels)]))

    def are_still(self, image: Image) -> bool:
        held = [probes.held(image) for probes in self._probes]
        return all(len(each) >= FEWEST and each.mean() >= IN_PLACE for each in held)
