"""`nico-gaze referent`."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from nico_gaze.analysis.referents import SavedHistory
from nico_gaze.analysis.rows import OURS, Row, apart, write_rows
from nico_gaze.attention.referent import Referent
from nico_gaze.cli.common.options import MaybeFile, check_suffix
from nico_gaze.errors import GazeError
from nico_gaze.labs import is_in_sitting
from nico_gaze.media.csv_files import read_table, with_decimal_point

COLUMNS = (
    *("referent", "probability", "none", "evidence", "referent_person"),
    *("first", "first_probability", "second", "second_probability"),
)
SEPARATOR = "|"  # between the names in one cell


@dataclass(kw_only=True)
class Command:
    results: Positional[Annotated[Path, arg(metavar="RESULTS_OR_SITTING")]]
    """JSON Lines from `run`, or a recorded sitting"""
    start: float | None = None
    """Seconds from the first frame; by default two before the end"""
    end: float | None = None
    """By default the last frame"""
    candidates: Annotated[tuple[str, ...], arg(metavar="NAME [NAME ...]")] = ()
    """The objects that the words allow; by default all"""
    person: int = 0
    """An id; 0 is whoever was primary then"""
    stamps: bool = False
    """Times are the images' stamps, instead of seconds from the first frame"""
    spans: MaybeFile = None
    """A CSV file, such as a transcript's words, with start_s, end_s, and perhaps candidates and person"""
    output: MaybeFile = None
    """With --spans: that table, with each row's referent"""

    def run(self) -> None:
        if self.spans and self.output:
            self._answer_table(self.spans, self.output)
        elif self.spans or self.output:
            raise GazeError("--spans and --output go together")
        else:
            history = SavedHistory(self.results, self.stamps)
            print(json.dumps(asdict(history.referent(self.start, self.end, self.candidates, self.person))))

    def _answer_table(self, spans: Path, output: Path) -> None:
        if self.start is not None or self.end is not None:
            raise GazeError("--spans gives the times, so leave out --start and --end")
        check_suffix(output, ".csv")
        if output.resolve() == spans.resolve() or is_in_sitting(output):
            raise GazeError(f"{output}: would replace the spans, or lie in a sitting; choose another place")
        table, history = read_table(spans, "start_s"), SavedHistory(self.results, self.stamps)
        ours, rows = apart(COLUMNS, table[0], OURS), []
        for number, row in enumerate(table, 1):
            try:
                referent = self._referent_of({name.lower(): cell for name, cell in row.items() if cell}, history)
            except GazeError as error:
                raise GazeError(f"{spans}, row {number}: {error}") from error
            rows.append(row | {ours[name]: cell for name, cell in _cells(referent).items()})
        write_rows(output, [*table[0], *ours.values()], rows)
        print(
            f"{sum(bool(row[ours['referent']]) for row in rows)} of {len(rows)} spans have a referent. Wrote {output}."
        )

    def _referent_of(self, row: Mapping[str, str], history: SavedHistory) -> Referent:
        try:
            start, end = (float(with_decimal_point(row[name])) for name in ("start_s", "end_s"))
            person = int(row.get("person", self.person))
        except (KeyError, ValueError) as error:
            raise GazeError("needs seconds in `start_s` and `end_s`, and any `person` must be an id") from error
        named = [name for name in row.get("candidates", "").split(SEPARATOR) if name.strip()]
        return history.referent(start, end, named or self.candidates, person)


def _cells(referent: Referent) -> Row:
    cells: Row = {"referent": referent.target, "probability": referent.probability, "none": referent.none}
    cells |= {"evidence": SEPARATOR.join(referent.evidence), "referent_person": referent.person}
    for place, candidate in zip(("first", "second"), referent.ranking, strict=False):
        cells |= {place: candidate.target, f"{place}_probability": candidate.probability}
    return cells
