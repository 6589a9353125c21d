"""A printable sheet of the workspace's tags, at true scale."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from nico_gaze.drawing.fonts import lettering
from nico_gaze.files import replacing
from nico_gaze.finding.tags import DICTIONARY
from nico_gaze.scene.workspace import TaggedObject

PAGE = np.array([0.21, 0.279])  # metres; fits on both A4 and Letter
MARGIN = 0.015
INCH = 0.0254


def write_tag_sheet(path: Path, things: Sequence[TaggedObject]) -> None:
    cell = max(thing.tag_size for thing in things) * 4 / 3 + 0.006  # a white border of one module, and a caption
    columns, rows = np.maximum((PAGE - 2 * MARGIN) // cell, 1).astype(int)
    with replacing(path) as scratch, PdfPages(scratch) as pdf:
        for first in range(0, len(things), columns * rows):
            figure = Figure(figsize=(PAGE[0] / INCH, PAGE[1] / INCH))
            figure.text(0.5, 0.025, "Print at 100%. Cut with a white border.", ha="center", size=8)
            for index, thing in enumerate(things[first : first + columns * rows]):
                x = (PAGE[0] - columns * cell) / 2 + (index % columns + 0.5) * cell
                y = PAGE[1] - MARGIN - (index // columns + 0.5) * cell
                corner = np.array([x, y]) - thing.tag_size / 2
                axes = figure.add_axes(tuple(np.concatenate([corner / PAGE, thing.tag_size / PAGE])))
                axes.imshow(
                    cv2.aruco.generateImageMarker(DICTIONARY, thing.tag, 600), cmap="gray", interpolation="none"
                )
                axes.set_axis_off()
                caption, fonts = lettering(f"{thing.id} (tag {thing.tag}, {thing.tag_size * 1000:g} mm)")
                below = x / PAGE[0], (y - cell / 2 + 0.001) / PAGE[1]
                figure.text(*below, caption, ha="center", size=6, family=fonts, parse_math=False)
            pdf.savefig(figure)
