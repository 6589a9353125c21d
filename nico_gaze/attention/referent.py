"""Which object a person meant in a span of time."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    target: str
    probability: float
    evidence: Sequence[str]  # what spoke for it: `gaze`, `pointing`, `reaching`, `touching` or `holding`


@dataclass(frozen=True)
class Referent:
    target: str | None  # the first of the ranking, if it reaches `min_probability`
    probability: float  # of `target`, or of none of them if that is None
    ranking: Sequence[Candidate]  # the likeliest first
    none: float  # the probability that they meant none of them
    evidence: Sequence[str]  # all that spoke; empty if neither their eyes nor a gesture was seen
    person: int | None  # who is meant by "they"; None with no face in view
