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


def _below_header(lines: list[str], column: str) -> list[list[str]] | None:
    """The rows from the header on. Titles, notes and Excel's `sep=` line come before it."""
    for start, line in enumerate(lines):
        separator = max(",;\t", key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        if column in (cell.strip().lower() for cell in cells):
            return list(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
    return None


def read_table(path: Path, column: str) -> list[dict[str, str]]:
    """The rows under the line that names `column`, as they are written, without a row of totals."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GazeError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for a table")
        found = _below_header(path.read_text("utf-8-sig").splitlines(keepends=True), column.lower())
    except (ValueError, csv.Error) as error:
        raise GazeError(f"{path}: not a table in UTF-8; save it as CSV UTF-8") from error
    if found is None:
        raise GazeError(f"{path}: no line names the column `{column}`")
    header, *rows = ([cell.strip() for cell in row] for row in found)
    rows = [row for row in rows if any(row)]
    if rows and next(filter(None, rows[-1])).lower().rstrip(":") in TOTALS:
        rows.pop()
    if not rows:
        raise GazeError(f"{path}: has no rows under its header")
    if longer := next((row for row in rows if any(row[len(header) :])), None):
        raise GazeError(f"{path}: the row that begins `{longer[0]}` has more cells than the header")
    names = [name.lower() for name in header if name]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise GazeError(f"{path}: has two columns named `{twice}`")
    return [{name: cell for name, cell in zip_longest(header, row, fillvalue="") if name} for row in rows]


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
