"""Plots of training: its curves, and an ensemble's heat maps."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Angles, Image


def write_curves(path: Path, rows: Sequence[Mapping[str, float]]) -> None:
    titles = {"loss": "Training loss", "validation": "Validation error per axis (RMS, radians)"}
    names = [name for name in titles if name in rows[0]]
    figure = Figure(figsize=(5 * len(names), 3.5), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot([row["step"] for row in rows], [row[name] for row in rows], ".-")
        axes.set(xlabel="step", title=titles[name])
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)


def write_heat_maps(path: Path, eyes: Image, maps: Mapping[str, Image], truth: Angles, on_screen: bool) -> None:
    """A row for each sample: its eyes, then each map with the truth, from -1 to 1, marked in red."""
    figure = Figure(figsize=(1.5 * (len(maps) + 2), 1.5 * len(eyes) + 0.3), layout="constrained")
    grid = figure.subplots(len(eyes), len(maps) + 1, squeeze=False, width_ratios=[2] + [1] * len(maps))
    for row, (first, *others) in enumerate(grid):
        first.imshow(eyes[row, ::-1].transpose(1, 2, 0).astype(np.uint8))
        for axes, (name, stack) in zip(others, maps.items(), strict=True):
            axes.imshow(stack[row], origin="lower", extent=(-1, 1, -1, 1))
            axes.plot(*truth[row], "r+")
            axes.set_title(name if row == 0 else "", size=9)
            if on_screen:
                axes.invert_yaxis()
    for axes in grid.flat:
        axes.set_axis_off()
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)
