"""CSV files that users write, and those that they open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing

DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
MAX_BYTES = 100_000_000
TOTALS = ("total", "totals", "sum", "grand total")

Cells = list[list[str]]

csv.field_size_limit(MAX_BYTES)  # PsychoPy writes a whole trial's mouse positions into one cell


def _split_at_header(lines: list[str], columns: Sequence[str]) -> tuple[Cells, Cells]:
    """The rows above the header, such as titles, notes and Excel's `sep=` line, and those from the header on."""
    above: Cells = []
    for start, line in enumerate(lines):
        separator = max(",;\t", key=line.count)
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        if any(cell.lower() in columns for cell in cells):
            rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
            return above, [[cell.strip() for cell in row] for row in rows]
        above.append(cells)
    return above, []


def read_notes_and_table(path: Path, *columns: str) -> tuple[Cells, list[dict[str, str]]]:
    """What stands above the first line that names one of `columns`, and the rows under it, without one of totals."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GazeError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for a table")
        with path.open(encoding="utf-8-sig") as file:
            notes, found = _split_at_header(file.readlines(), [column.lower() for column in columns])
    except (ValueError, csv.Error) as error:
        raise GazeError(f"{path}: not a table in UTF-8; save it as CSV UTF-8") from error
    if not found:
        raise GazeError(f"{path}: no line names the column `{columns[0]}`")
    header, *rows = found
    # A program that appends to its file, as PsychoPy can, writes the header again.
    rows = [row for row in rows if any(row) and row != header]
    if rows and next(filter(None, rows[-1])).lower().rstrip(":") in TOTALS:
        rows.pop()
    if not rows:
        raise GazeError(f"{path}: has no rows under its header")
    if longer := next((row for row in rows if any(row[len(header) :])), None):
        raise GazeError(f"{path}: the row that begins `{longer[0]}` has more cells than the header")
    return notes, [_by_column(path, header, row) for row in rows]


def _by_column(path: Path, header: list[str], row: list[str]) -> dict[str, str]:
    """PsychoPy may write a column twice, which does no harm while both say the same."""
    cells = [(name, cell) for name, cell in zip_longest(header, row, fillvalue="") if name]
    first: dict[str, str] = {}
    for name, cell in cells:
        if first.setdefault(name.lower(), cell) != cell:
            raise GazeError(f"{path}: has two columns named `{name.lower()}`")
    return dict(cells)


def read_table(path: Path, column: str) -> list[dict[str, str]]:
    """The rows under the line that names `column`, as they are written."""
    return read_notes_and_table(path, column)[1]


def with_decimal_point(cell: str) -> str:
    return DECIMAL_COMMA.sub(r"\1.\2", cell)


def read_csv(path: Path, column: str) -> list[dict[str, str]]:
    """By lower-case column, and without empty cells."""
    rows = read_table(path, column)
    return [{name.lower(): with_decimal_point(cell) for name, cell in row.items() if cell} for row in rows]


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(as_text, row) for row in chain([header], rows))


def as_text(value: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    is_formula = (
        isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) and not NUMBER.fullmatch(value)
    )
    return f"'{value}" if is_formula else value
