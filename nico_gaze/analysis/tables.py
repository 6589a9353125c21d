"""A study's tables, and the names of its files."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nico_gaze.analysis.wording import MAIN_HAND_MEASURES, MAIN_MEASURES

if TYPE_CHECKING:
    from pandas import DataFrame

SUMS = ("participants", "summary", "time_course", "exclusions")
TABLES = ("measures", *SUMS, "targets", "samples", "looks", "gestures", "transitions", "quality", "confusion", "notes")
FIGURES = (*(measure.name for measure in MAIN_MEASURES), "time_course", "time_course_target")
FIGURE_FILES = {f"figures/{name}.svg": name for name in (*FIGURES, *(one.name for one in MAIN_HAND_MEASURES))}
OUTPUT, REPORT, PROVENANCE = "analysis", "report.html", "study.json"
FILES = (*(f"{name}.csv" for name in TABLES), REPORT, "methods.md")


@dataclass(frozen=True)
class Tables:
    """As the files of the same names. A user's column that has the name of one of ours has `label_` before it."""

    measures: "DataFrame"
    participants: "DataFrame"
    summary: "DataFrame"
    time_course: "DataFrame"
    exclusions: "DataFrame"
    quality: "DataFrame"
    by: tuple[str, ...]  # columns of text, in which an empty cell is ""
