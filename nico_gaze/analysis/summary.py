"""An experiment's summary: tables of looks, a timeline and a heat map of the table."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from nico_gaze.analysis.looks import LookLog
from nico_gaze.analysis.pictures import seconds_on_table
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.media.csv_files import write_csv
from nico_gaze.scene.workspace import Table, Workspace

HEADERS = {
    "looks.csv": ["person", "target", "start_s", "length_s"],
    "targets.csv": ["person", "target", "looks", "total_s"],
    "gestures.csv": ["person", "hand", "gesture", "target", "start_s", "length_s"],
}


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    write_csv(path, HEADERS[path.name], rows)


def _timeline(log: LookLog) -> Figure:
    groups = log.by_target()
    figure = Figure(figsize=(10, min(1.5 + 0.35 * len(groups), 40)), layout="constrained")
    axes = figure.subplots()
    for row, ((person, _), looks) in enumerate(groups.items()):
        axes.broken_barh(
            [(look.start, look.length) for look in looks], (row - 0.35, 0.7), color=f"C{(person - 1) % 10}"
        )
    axes.set_yticks(range(len(groups)), [f"person {person}: {target}" for person, target in groups], parse_math=False)
    axes.set(xlim=(0, max(log.duration, 0.1)), xlabel="seconds from the first frame", title="Looks")
    axes.invert_yaxis()
    return figure


def _heat_map(log: LookLog, table: Table) -> Figure:
    low, high = table.center - np.array(table.size) / 2, table.center + np.array(table.size) / 2
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    axes = figure.subplots()
    extent = (low[1], high[1], low[0], high[0])
    picture = axes.imshow(seconds_on_table(log, table), origin="lower", extent=extent, cmap="magma", vmin=0)
    figure.colorbar(picture, label="seconds a square centimetre", shrink=0.7)
    for id, (x, y, _) in log.places.items():
        axes.plot(y, x, "o", color="white", fillstyle="none", markersize=12)
        axes.annotate(id, (y, x), (0, -20), textcoords="offset points", color="white", ha="center", parse_math=False)
    axes.set(
        xlabel="y (m)",
        ylabel="x (m)",
        title="Where the primary person's gaze met the table, seen from the robot's side",
    )
    axes.invert_xaxis()
    return figure


def check_summary_folder(folder: Path) -> None:
    """`--looks` files are often called looks.csv too. Only an earlier summary's may be replaced."""
    for name, header in HEADERS.items():
        path = folder / name
        if path.exists() and path.read_bytes().splitlines()[:1] != [",".join(header).encode()]:
            raise GazeError(f"{path}: is not from an earlier summary, and would be replaced; choose another folder")


def write_summary(folder: Path, log: LookLog, workspace: Workspace, has_hands: bool = False) -> None:
    if has_hands or (folder / "gestures.csv").exists():  # an earlier summary's must not pass for this one's
        _write_csv(
            folder / "gestures.csv",
            (
                (one.person or None, one.hand, one.kind, one.target, round(one.start, 3), round(one.end - one.start, 3))
                for one in log.gestures.all
            ),
        )
    _write_csv(
        folder / "looks.csv",
        ((look.person, look.target, round(look.start, 3), round(look.length, 3)) for look in log.looks),
    )
    _write_csv(
        folder / "targets.csv",
        ((*key, len(looks), round(sum(look.length for look in looks), 3)) for key, looks in log.by_target().items()),
    )
    for name, figure in (("timeline.png", _timeline(log)), ("heat_map.png", _heat_map(log, workspace.table))):
        with replacing(folder / name) as scratch:
            figure.savefig(scratch, dpi=110)
