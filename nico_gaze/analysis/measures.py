"""The tidy tables of a study. None is an empty cell, which pandas and R read as missing."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nico_gaze.analysis.looks import Look
from nico_gaze.analysis.sessions import Session
from nico_gaze.analysis.timeline import NO_FRAMES, STATES, VALID, Stretch, Timeline
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.attention.selection import State
from nico_gaze.scene.workspace import ROBOT

Row = dict[str, object]

SLIVER = 0.05  # seconds of a look that may reach into a trial without counting
# The shares of a trial that must have been observed: for a first look, for a dwell or a count, and for a zero.
FOR_A_FIRST_LOOK, FOR_A_TOTAL, FOR_A_ZERO = 0.2, 0.5, 0.8
LONGEST_BLINK = 0.5  # seconds; a longer unobserved stretch can hide a look
MOST_CUT, MOST_CUT_SHARE = 0.5, 0.1  # of a trial that may lie outside the recording: seconds, and a share
SHORTEST_BREAK = 1.0  # seconds without frames, in which the recorder may have lost a marker too
CUT_SHORT = "cut_short"
MEASURES = (
    *("first_look_s", "dwell_s", "looks", "eye_contact_s", "valid_share"),
    *(f"{state}_s" for state in STATES[1:]),
    "missing_because",
)
LOOK_COLUMNS = ("participant", "recording", "trial", "target", "start_s", "length_s")
TRANSITION_COLUMNS = ("participant", "recording", "trial", "from", "to", "count")


def _break_in(trial: Trial, timeline: Timeline) -> float | None:
    """When the recording first breaks off in a trial that a marker ends. That marker may be lost in the break."""
    if not trial.ends_at_marker:
        return None
    start = trial.start or 0.0
    stretches = timeline.between(max(start, 0), min(start + (trial.length or 0), timeline.duration))
    return next((one.start for one in stretches if one.state == NO_FRAMES and one.length > SHORTEST_BREAK), None)


def span(trial: Trial, timeline: Timeline) -> tuple[float, float]:
    start = trial.start or 0.0
    end = _break_in(trial, timeline)
    if end is None:
        end = timeline.duration if trial.length == math.inf else start + (trial.length or 0)
    return start, end if end > start else start + SLIVER


def is_cut_short(trial: Trial, timeline: Timeline) -> bool:
    start, end = span(trial, timeline)
    if _break_in(trial, timeline) is not None or (trial.length == math.inf and end - start < trial.least_length):
        return True
    recorded = max(min(end, timeline.duration) - max(start, 0), 0)
    return end - start - recorded > min(MOST_CUT, MOST_CUT_SHARE * (end - start))


@dataclass(frozen=True)
class _Evidence:
    """How much of a trial shows whether the participant looked at one target, or with None, what they looked at."""

    unobserved: Sequence[Stretch]
    share: float  # that was observed
    is_cut_short: bool

    @classmethod
    def of(cls, trial: Trial, timeline: Timeline, target: str | None) -> "_Evidence":
        """A glance between two other targets is no look at this one, unless most of the trial is that unclear."""
        start, end = span(trial, timeline)
        is_mostly_ambiguous = timeline.seconds_in(start, end)[State.AMBIGUOUS] > FOR_A_TOTAL * (end - start)
        unobserved = list(timeline.unobserved(start, end, target, is_strict=is_mostly_ambiguous))
        share = 1 - sum(stretch.length for stretch in unobserved) / (end - start)
        return cls(unobserved, round(share, 3), is_cut_short(trial, timeline))

    def supports(self, total: float) -> bool:
        return not self.is_cut_short and self.share >= (FOR_A_TOTAL if total else FOR_A_ZERO)

    def may_hide_a_look(self, start: float, end: float) -> bool:
        """Stretches that follow one another count as one."""
        length, previous_end = 0.0, start
        for stretch in self.unobserved:
            if stretch.start > previous_end:
                length = 0.0
            length += max(min(stretch.end, end) - max(stretch.start, start), 0)
            previous_end = stretch.end
            if length > LONGEST_BLINK:
                return True
        return False

    def reason(self) -> str:
        """The state in which most of the unobserved time was spent."""
        seconds: dict[str, float] = {}
        for stretch in self.unobserved:
            seconds[stretch.state] = seconds.get(stretch.state, 0) + stretch.length
        return CUT_SHORT if self.is_cut_short else max(seconds, key=seconds.__getitem__, default="")


def _looks_in(trial: Trial, timeline: Timeline) -> list[Look]:
    start, end = span(trial, timeline)
    return [look for whole in timeline.looks if (look := whole.cut_to(start, end)).length > SLIVER]


def _dwell(looks: Sequence[Look], timeline: Timeline) -> float:
    """A look may go on across a gap in the recording, but that time was not seen."""
    return sum((look.length - timeline.seconds_in(look.start, look.end)[NO_FRAMES] for look in looks), 0.0)


def _keys(trial: Trial) -> Row:
    return {"participant": trial.participant, "recording": trial.recording_name, "trial": trial.name}


def measure(trial: Trial, timeline: Timeline | None) -> Row:
    """Without a timeline, as for a broken recording, every measure is missing."""
    length = None if trial.length == math.inf else trial.length
    row = _keys(trial) | {"start_s": trial.start, "length_s": length, "target": trial.target, **trial.more}
    row |= dict.fromkeys(MEASURES)
    if timeline is None:
        return row | {"missing_because": "not_read"}
    start, end = span(trial, timeline)
    seconds, looks = timeline.seconds_in(start, end), _looks_in(trial, timeline)
    row |= {"length_s": end - start, "valid_share": sum(seconds[state] for state in VALID) / (end - start)}
    row |= {f"{state}_s": seconds[state] for state in STATES if state not in VALID}

    eye_contact = _dwell([look for look in looks if look.target == ROBOT], timeline)
    if _Evidence.of(trial, timeline, ROBOT).supports(eye_contact):
        row["eye_contact_s"] = eye_contact
    of_any_look = _Evidence.of(trial, timeline, None)
    if of_any_look.supports(seconds[State.ELSEWHERE]):
        row["elsewhere_s"] = seconds[State.ELSEWHERE]
    if seconds[State.AMBIGUOUS] or of_any_look.supports(0):
        row["ambiguous_s"] = seconds[State.AMBIGUOUS]
    at_target = [look for look in looks if look.target == trial.target]
    return row | _of_target(at_target, _Evidence.of(trial, timeline, trial.target), start, timeline)


def _of_target(looks: Sequence[Look], evidence: _Evidence, start: float, timeline: Timeline) -> Row:
    row: Row = {}
    if looks and evidence.share >= FOR_A_FIRST_LOOK and not evidence.may_hide_a_look(start, looks[0].start):
        row["first_look_s"] = looks[0].start - start
    if evidence.supports(len(looks)):
        row |= {"dwell_s": _dwell(looks, timeline), "looks": len(looks)}
    if "looks" not in row or (looks and "first_look_s" not in row):
        row["missing_because"] = evidence.reason()
    return row


def look_rows(session: Session, timeline: Timeline) -> Iterator[Row]:
    """Every look once, whole, under the trial in which it began."""
    spans, keys = [(trial.name, *span(trial, timeline)) for trial in session.trials], _keys(session.trials[0])
    for look in timeline.looks:
        if session.holds(look.start + SLIVER):
            name = next((name for name, start, end in spans if start <= look.start + SLIVER < end), None)
            yield keys | {"trial": name, "target": look.target, "start_s": look.start, "length_s": look.length}


def transition_rows(trial: Trial, timeline: Timeline) -> Iterator[Row]:
    """Two looks follow each other only if no third can hide between them."""
    evidence = _Evidence.of(trial, timeline, None)
    counts = Counter(
        (first.target, second.target)
        for first, second in pairwise(_looks_in(trial, timeline))
        if first.target != second.target and not evidence.may_hide_a_look(first.end, second.start)
    )
    for (origin, goal), count in sorted(counts.items()):
        if evidence.supports(count):
            yield _keys(trial) | {"from": origin, "to": goal, "count": count}
