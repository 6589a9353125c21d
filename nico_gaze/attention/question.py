"""Checking and answering the question of what somebody meant, live or in saved results."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

from nico_gaze.attention.moments import Moment, primary_during, readings_of
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.wanted import listed, misspelling
from nico_gaze.attention.weighing import LONGEST_LEAD, weigh
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError

USUAL_SPAN = 2.0  # seconds
LATENCY = 1.0  # seconds by which a span may end after the newest result, whose image was taken a moment ago


def checked_span(start: float | None, end: float | None, now: float | None) -> tuple[float, float]:
    """With its defaults. Without a `now`, no time is in the future."""
    if not all(time is None or (isinstance(time, Real) and math.isfinite(time)) for time in (start, end)):
        raise GazeError(f"a span's start and end must be finite numbers of seconds, not {start!r} and {end!r}")
    if end is None:
        end = max((time for time in (start, now) if time is not None), default=0.0)
    if start is None:
        start = end - USUAL_SPAN
    if start > end:
        raise GazeError(f"the span ends {start - end:.3g} s before it starts")
    if now is not None and end > now + LATENCY:
        raise GazeError(f"the span ends {end - now:.1f} s in the future; the results have got to {now:.3f}")
    return start, end


def candidate_names(candidates: Iterable[str] | None) -> list[str]:
    """A single name is one candidate."""
    is_several = isinstance(candidates, Iterable) and not isinstance(candidates, str)
    given = [] if candidates is None else list(candidates) if is_several else [candidates]
    if not all(isinstance(name, str) for name in given):
        raise GazeError("candidates: must be the objects' names, as text")
    return list(map(str, given))


def checked_candidates(candidates: Iterable[str] | None, known: Collection[str]) -> set[str]:
    names = set(map(as_name, candidate_names(candidates)))
    if (unknown := min(names.difference(known), default=None)) is not None:
        objects = listed(known) or "there are none"
        raise GazeError(misspelling(unknown, known) or f"`{unknown}` is none of the objects: {objects}")
    return names


def answer(
    moments: Iterable[Moment], start: float, end: float, allowed: Collection[str], person: int, min_probability: float
) -> Referent:
    """A `person` of 0 is whoever was primary then."""
    if not isinstance(person, Integral) or person < 0:
        raise GazeError(f"person: must be an id, or 0 for the primary person, not {person!r}")
    timely = [moment for moment in moments if start - LONGEST_LEAD <= moment.time <= end]
    who = person or primary_during(timely, start)
    is_seen = person or any(moment.shows(who) for moment in timely)
    return weigh(readings_of(who, timely), start, end, allowed, min_probability, who if is_seen else None)
