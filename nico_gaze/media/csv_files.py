"""CSV files that users write."""

import csv
import re
from pathlib import Path

from nico_gaze.errors import GazeError

DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+)$")


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows that are not blank, by lower-case column, without their empty cells."""
    try:
        lines = path.read_text("utf-8-sig").strip().splitlines(keepends=True)
        separator = max(",;\t", key=lines[0].count)
        header, *rows = filter(any, csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except (ValueError, IndexError, csv.Error) as error:
        raise GazeError(f"{path}: empty, or not a table in UTF-8; save it as CSV UTF-8") from error
    if any(any(row[len(header) :]) for row in rows):
        raise GazeError(f"{path}: a row has more cells than the first line, which must name the columns")
    names = [name.strip().lower() for name in header]
    cells = (zip(names, (DECIMAL_COMMA.sub(r"\1.\2", cell.strip()) for cell in row), strict=False) for row in rows)
    return [{name: cell for name, cell in row if cell} for row in cells]
