"""CSV files that users write."""

import csv
import re
from pathlib import Path

from nico_gaze.errors import GazeError

DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")
TOTALS = ("total", "totals", "sum", "grand total")


def _below_header(lines: list[str], column: str) -> list[list[str]] | None:
    """The rows from the header on. Titles, notes and Excel's `sep=` line come before it."""
    for start, line in enumerate(lines):
        separator = max(",;\t", key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        if column in (cell.strip().lower() for cell in cells):
            return list(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
    return None


def read_csv(path: Path, column: str) -> list[dict[str, str]]:
    """The rows under the line that names `column`, by lower-case column, without empty cells or a row of totals."""
    try:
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
    return [
        {
            name.lower(): DECIMAL_COMMA.sub(r"\1.\2", cell)
            for name, cell in zip(header, row, strict=False)
            if name and cell
        }
        for row in rows
    ]
