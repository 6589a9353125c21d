"""Writing a study's tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nico_gaze.analysis import coding
from nico_gaze.analysis.findings import Findings, MeasuredTrial, has_hands, in_order
from nico_gaze.analysis.hand_measures import HAND_MEASURES
from nico_gaze.analysis.look_tables import GESTURE_COLUMNS, LOOK_COLUMNS, TRANSITION_COLUMNS
from nico_gaze.analysis.measures import ABOUT, MEASURES
from nico_gaze.analysis.quality import QUALITY_COLUMNS
from nico_gaze.analysis.rows import OURS, Row, apart, own_columns, write_rows
from nico_gaze.analysis.samples import write_samples
from nico_gaze.analysis.tables import SUMS, Tables

SUM_DIGITS = 6
OF_A_TARGET = ("is_cued", "first_look_s", "dwell_s", "looks", "missing_because")
CONFUSION_COLUMNS = ("participant", "recording", "coder", "nico_gaze", "seconds")


def _own_cells(one: MeasuredTrial, own: dict[str, str]) -> Row:
    return {own[name]: cell for name, cell in one.trial.more.items()}


def _write_measures(path: Path, trials: Sequence[MeasuredTrial], names: Sequence[str]) -> dict[str, str]:
    """Gives each measure's column. The user's columns keep their names, because their scripts may read them here."""
    own = own_columns((one.trial for one in trials), ABOUT)
    ours = apart(names, own.values(), OURS)
    rows = (
        {ours.get(name, name): cell for name, cell in one.measures.items()} | _own_cells(one, own) for one in trials
    )
    write_rows(path, [*ABOUT, *own.values(), *ours.values()], rows)
    return ours


def _write_targets(path: Path, trials: Sequence[MeasuredTrial]) -> None:
    own = own_columns((one.trial for one in trials), (*ABOUT, *OF_A_TARGET, "excluded"))

    def rows() -> Iterator[Row]:
        for one in trials:
            about = {name: one.measures[name] for name in (*ABOUT, "excluded")} | _own_cells(one, own)
            yield from (about | row for row in one.targets)

    write_rows(path, [*ABOUT, *own.values(), *OF_A_TARGET, "excluded"], rows())


def _confusion_rows(findings: Sequence[Findings]) -> Iterator[Row]:
    for one in findings:
        for (coded, read), count in sorted(one.confusion.items()):
            yield one.quality | {"coder": coded, "nico_gaze": read, "seconds": count * coding.STEP}


def write_files(folder: Path, findings: Sequence[Findings], tables: Tables) -> None:
    trials = in_order(findings)
    names = [name for name in MEASURES if name not in HAND_MEASURES or has_hands(findings)]
    columns = _write_measures(folder / "measures.csv", trials, names)
    for name in SUMS:
        table = getattr(tables, name)
        if "measure" in table:
            table = table[table["measure"].isin(names)]
            table = table.assign(measure=table["measure"].map(columns))
        rows = (dict(zip(table, cells, strict=True)) for cells in table.itertuples(index=False))
        write_rows(folder / f"{name}.csv", list(table), rows, SUM_DIGITS)
    _write_targets(folder / "targets.csv", trials)
    write_samples(folder / "samples.csv", findings)
    write_rows(folder / "looks.csv", LOOK_COLUMNS, (row for one in findings for row in one.looks))
    write_rows(folder / "gestures.csv", GESTURE_COLUMNS, (row for one in findings for row in one.gestures or ()))
    write_rows(folder / "transitions.csv", TRANSITION_COLUMNS, (row for one in findings for row in one.transitions))
    write_rows(folder / "quality.csv", QUALITY_COLUMNS, (one.quality for one in findings))
    write_rows(folder / "confusion.csv", CONFUSION_COLUMNS, _confusion_rows(findings))
