"""The tidy tables of a study. None is an empty cell, which pandas and R read as missing."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from nico_gaze.analysis.looks import Look
from nico_gaze.analysis.timeline import STATES, VALID, Timeline
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.scene.workspace import ROBOT

Row = dict[str, object]

SLIVER = 0.05  # seconds of a look that may reach into a trial without counting
# Shares of valid time below which a trial is missing: at all, and if its target was not looked at.
UNSEEN, HALF_SEEN = 0.2, 0.5
MEASURES = ("first_look_s", "dwell_s", "looks", "eye_contact_s", "valid_share", *(f"{state}_s" for state in STATES[1:]))
LOOK_COLUMNS = ("participant", "recording", "trial", "target", "start_s", "length_s")
TRANSITION_COLUMNS = ("participant", "recording", "trial", "from", "to", "count")


def span(trial: Trial, timeline: Timeline) -> tuple[float, float]:
    start = trial.start or 0.0
    return start, max(timeline.duration, start + SLIVER) if trial.length == math.inf else start + (trial.length or 0)


def _looks_in(trial: Trial, timeline: Timeline) -> list[Look]:
    """Cut to the trial."""
    start, end = span(trial, timeline)
    cut = (
        replace(look, start=max(look.start, start), length=min(look.end, end) - max(look.start, start))
        for look in timeline.looks
        if look.end > start and look.start < end
    )
    return [look for look in cut if look.length > SLIVER]


def _keys(trial: Trial) -> Row:
    return {"participant": trial.participant, "recording": trial.recording_name, "trial": trial.name}


def measure(trial: Trial, timeline: Timeline | None) -> Row:
    """Without a timeline, as for a broken recording, every measure is missing."""
    length = None if trial.length == math.inf else trial.length
    row = _keys(trial) | {"start_s": trial.start, "length_s": length, "target": trial.target, **trial.more}
    row |= dict.fromkeys(MEASURES)
    if timeline is None:
        return row
    start, end = span(trial, timeline)
    seconds, looks = timeline.seconds_in(start, end), _looks_in(trial, timeline)
    valid_share = sum(seconds[state] for state in VALID) / (end - start)
    at_target = [look for look in looks if look.target == trial.target]
    row |= {"length_s": end - start, "valid_share": valid_share} | {
        f"{state}_s": seconds[state] for state in STATES[1:]
    }
    if valid_share < (UNSEEN if at_target else HALF_SEEN):
        return row | {f"{state}_s": None for state in VALID[1:]}
    return row | {
        "first_look_s": at_target[0].start - start if at_target else None,
        "dwell_s": sum((look.length for look in at_target), 0.0),
        "looks": len(at_target),
        "eye_contact_s": sum((look.length for look in looks if look.target == ROBOT), 0.0),
    }


def look_rows(trials: list[Trial], timeline: Timeline) -> Iterator[Row]:
    """Every look once, whole, under the trial in which it began."""
    spans = [(trial.name, *span(trial, timeline)) for trial in trials]
    for look in timeline.looks:
        name = next((name for name, start, end in spans if start - SLIVER <= look.start < end - SLIVER), None)
        yield _keys(trials[0]) | {"trial": name, "target": look.target, "start_s": look.start, "length_s": look.length}


def transition_rows(trial: Trial, timeline: Timeline) -> Iterator[Row]:
    counts = Counter((a.target, b.target) for a, b in pairwise(_looks_in(trial, timeline)) if a.target != b.target)
    for (origin, goal), count in sorted(counts.items()):
        yield _keys(trial) | {"from": origin, "to": goal, "count": count}
