"""How one thing that a study needs stands."""

from collections.abc import Iterable
from dataclasses import dataclass

from nico_gaze.defaults import Word


class Level(Word):
    GREEN = "green"
    AMBER = "amber"  # it works, but worse, or it cannot be judged yet
    RED = "red"  # results are missing or lost


@dataclass(frozen=True)
class Verdict:
    level: Level
    finding: str
    advice: str = ""  # what to do, unless it is green


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The first of the worst."""
    return max(verdicts, key=lambda verdict: list(Level).index(verdict.level))
