"""The printable board, the pictures of each step's errors, and a window to click in."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from nico_gaze.calibration.adjustment import Report
from nico_gaze.calibration.person import KnownLook
from nico_gaze.drawing.tag_sheet import INCH, PAGE
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.finding.board import Board
from nico_gaze.geometry.arrays import Angles, Image, Pixels
from nico_gaze.geometry.lens import Lens

BORDER = 0.018  # metres of white; a board without it is not found


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)


def write_board(path: Path, board: Board) -> None:
    size = board.square * np.array([board.columns + 1, board.rows + 1])
    page = np.maximum(PAGE[::-1], size + 2 * BORDER)
    figure = Figure(figsize=(page[0] / INCH, page[1] / INCH))
    axes = figure.add_axes((*((page - size) / 2 / page), *(size / page)))
    axes.imshow(board.picture(168), cmap="gray", interpolation="none")
    axes.set_axis_off()
    options = f"--board {board.columns}x{board.rows} --square {board.square:g}" + f" --charuco {board.charuco}" * bool(
        board.charuco
    )
    caption = f"This edge toward the robot.   {options}   The pattern must be {1000 * size[0]:g} mm wide."
    figure.text(0.5, 0.008 / page[1], caption, ha="center", size=7, color="0.4")
    _save(figure, path)


def write_corner_errors(path: Path, lens: Lens, report: Report) -> None:
    """The camera's image itself is left out: it shows whoever held the board."""
    figure = Figure(figsize=(8, 8 * lens.size[1] / lens.size[0] + 0.3), layout="constrained")
    axes = figure.subplots()
    axes.plot(*report.pixels.T, ".", color="0.7", markersize=2, label="all corners", rasterized=True, zorder=0)
    errors = np.linalg.norm(report.offsets, axis=1)
    x, y = report.held_out.T
    dots = axes.scatter(x, y, c=errors, s=9, cmap="plasma", vmin=0, vmax=max(errors.max(), 0.5), label="held out")
    figure.colorbar(dots, label="error (px)", shrink=0.8)
    if np.isfinite(lens.valid_radius):
        axes.add_patch(Circle(lens.centre, lens.valid_radius, fill=False, linestyle="--", label="image circle"))
    axes.set(xlim=(0, lens.size[0]), ylim=(lens.size[1], 0), aspect="equal", title="Corners in the image")
    axes.legend(loc="lower right")
    _save(figure, path)


def write_look_errors(path: Path, looks: Sequence[KnownLook], corrected: Angles | None) -> None:
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    true = np.degrees([look.true for look in looks])
    axes.plot(*true.T, "k+", markersize=12, label="target")
    for label, angles in (
        ("as read", [look.seen for look in looks]),
        ("with a profile from the other looks", corrected),
    ):
        if angles is not None:
            (dots,) = axes.plot(*np.degrees(angles).T, "o", label=label)
            axes.plot(*np.stack([true, np.degrees(angles)]).transpose(2, 0, 1), color=dots.get_color(), linewidth=1)
    axes.set(xlabel="yaw from the camera (°)", ylabel="pitch (°)", aspect="equal", adjustable="datalim")
    axes.legend()
    _save(figure, path)


def ask_for_click(image: Image, id: str) -> Pixels:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(14, 8), layout="constrained")
    if figure.canvas.required_interactive_framework is None:
        raise GazeError(f"no window can be opened here; type the pixel, as {id}=COLUMN,ROW, or use --rviz")
    axes.imshow(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    axes.set_title(f"Click the middle of {id}", parse_math=False)
    clicks = figure.ginput(1, timeout=0)
    pyplot.close(figure)
    if not clicks:
        raise GazeError(f"`{id}` was not clicked; nothing was changed")
    return np.array(clicks[0])
