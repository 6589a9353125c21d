"""The page that a lab is set up with, at true scale."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from nico_gaze.drawing.tag_sheet import INCH
from nico_gaze.files import replacing
from nico_gaze.finding.sheet import RULER, SHEET
from nico_gaze.geometry.arrays import Image

PAGE = np.array([0.279, 0.21])  # metres: US Letter's length and A4's width, so it fits both
DPI = 254  # ten pixels a millimetre, so that every edge falls between two pixels
INSTRUCTIONS = "Print at 100% (actual size). Lay it flat on the table, with this edge toward the robot."
TEXT_HEIGHT, RULER_HEIGHT = 0.0105, 0.1975  # above the page's lower edge


def _page() -> Figure:
    # The millionth keeps matplotlib from rounding the size down.
    width, height = (PAGE / INCH + 1e-6).tolist()
    figure = Figure(figsize=(width, height), dpi=DPI)
    axes = figure.add_axes((0, 0, 1, 1))
    half, middle = SHEET.square * np.array([SHEET.columns + 1, SHEET.rows + 1]) / 2, PAGE / 2
    (left, bottom), (right, top) = middle - half, middle + half
    picture = SHEET.picture(round(SHEET.square / INCH * DPI))
    axes.imshow(picture, cmap="gray", interpolation="none", extent=(left, right, bottom, top))

    start, millimetres = middle[0] - RULER / 2, np.arange(0, round(1000 * RULER) + 1, 5)
    ticks = np.where(millimetres % 10, 0.001, 0.002)
    axes.vlines(start + millimetres / 1000, RULER_HEIGHT, RULER_HEIGHT + ticks, "black", linewidth=0.5)
    axes.hlines(RULER_HEIGHT, start, start + RULER, "black", linewidth=0.5)
    axes.text(start - 0.002, RULER_HEIGHT, "0", ha="right", size=7)
    axes.text(start + RULER + 0.002, RULER_HEIGHT, f"{1000 * RULER:g} mm", size=7)
    axes.text(middle[0], TEXT_HEIGHT, INSTRUCTIONS, ha="center", size=8)
    axes.set(xlim=(0, PAGE[0]), ylim=(0, PAGE[1]), aspect="auto")
    axes.set_axis_off()
    return figure


def page_picture() -> Image:
    """The whole page in grey, at DPI."""
    canvas = FigureCanvasAgg(_page())
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., 0].copy()


def write_sheet(path: Path) -> None:
    with replacing(path) as scratch:
        _page().savefig(scratch, dpi=DPI)
