"""What a recording shows of one trial, and whether that is enough for a claim."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Generic

from nico_gaze.analysis.looks import Look, SharedLook
from nico_gaze.analysis.timeline import NO_FRAMES, ROUNDING, VALID, LookT, Stretch, Timeline
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.attention.selection import State

SLIVER = 0.05  # seconds of a look that may reach into a trial without counting
# The shares of a trial that must have been observed: for a first look, for a dwell or a count, and for a zero.
FOR_A_FIRST_LOOK, FOR_A_TOTAL, FOR_A_ZERO = 0.2, 0.5, 0.8
LONGEST_BLINK = 0.5  # seconds; a longer unobserved stretch can hide a look
MOST_CUT, MOST_CUT_SHARE = 0.5, 0.1  # of a trial that may lie outside the recording: seconds, and a share
SHORTEST_BREAK = 1.0  # seconds without frames, in which the recorder may have lost a marker too
SHORTEST_TRIAL = 2 * SLIVER  # seconds; up to this, a sliver could be half of a trial, so it shows no zero
CUT_SHORT, TOO_SHORT = "cut_short", "too_short"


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


def _is_cut_short(trial: Trial, timeline: Timeline) -> bool:
    start, end = span(trial, timeline)
    if _break_in(trial, timeline) is not None or (trial.length == math.inf and end - start < trial.least_length):
        return True
    recorded = max(min(end, timeline.duration) - max(start, 0), 0)
    return end - start - recorded > min(MOST_CUT, MOST_CUT_SHARE * (end - start))


@dataclass(frozen=True)
class Evidence:
    """How much of a trial shows whether the participant looked at one target, or with None, what they looked at."""

    unobserved: Sequence[Stretch]
    share: float  # that was observed
    is_cut_short: bool
    is_too_short: bool

    def supports(self, total: float) -> bool:
        is_enough = self.share >= FOR_A_TOTAL if total else self.share >= FOR_A_ZERO and not self.is_too_short
        return is_enough and not self.is_cut_short

    def supports_first_look(self, start: float, onset: float) -> bool:
        return self.share >= FOR_A_FIRST_LOOK and not self.may_hide_a_look(start, onset)

    def may_hide_a_look(self, start: float, end: float) -> bool:
        """Stretches that follow one another count as one."""
        length, previous_end = 0.0, start
        first = bisect_right(self.unobserved, start, key=lambda stretch: stretch.end)
        last = bisect_left(self.unobserved, end, key=lambda stretch: stretch.start)
        for stretch in self.unobserved[first:last]:
            if stretch.start > previous_end:
                length = 0.0
            length += max(min(stretch.end, end) - max(stretch.start, start), 0)
            previous_end = stretch.end
            if length > LONGEST_BLINK:
                return True
        return False

    def reason(self) -> str:
        """The state in which most of the unobserved time was spent."""
        if self.is_cut_short or self.is_too_short:
            return CUT_SHORT if self.is_cut_short else TOO_SHORT
        seconds: dict[str, float] = {}
        for stretch in self.unobserved:
            seconds[stretch.state] = seconds.get(stretch.state, 0) + stretch.length
        return max(seconds, key=seconds.__getitem__, default="")


class _LookIndex(Generic[LookT]):
    """Finds a trial's looks without going through all of the recording's, which are in the order of their starts."""

    def __init__(self, looks: Sequence[LookT]) -> None:
        self._looks: Sequence[LookT] = looks
        self._latest_ends = list(accumulate((look.end for look in looks), max))

    def between(self, start: float, end: float, least: float) -> list[LookT]:
        """Those that have more than `least` seconds in this time, whole."""
        first = bisect_right(self._latest_ends, start)
        last = bisect_left(self._looks, end, key=lambda look: look.start)
        return [look for look in self._looks[first:last] if min(look.end, end) - max(look.start, start) > least]


class SeenTrial:
    """A trial with its part of a timeline. Its looks are cut at its edges."""

    def __init__(
        self,
        trial: Trial,
        timeline: Timeline,
        looks: _LookIndex[Look],
        shared: _LookIndex[SharedLook],
        stray: _LookIndex[Look],
    ) -> None:
        self.trial, self.timeline = trial, timeline
        self.start, self.end = span(trial, timeline)
        self.is_cut_short = _is_cut_short(trial, timeline)
        self.stretches = list(timeline.between(self.start, self.end))
        self.seconds = timeline.seconds_in(self.start, self.end)
        sliver = min(SLIVER, self.length / 2)
        self.whole_looks_and_slivers = looks.between(self.start, self.end, least=0)
        self.whole_looks = looks.between(self.start, self.end, sliver)
        self.looks = [look.cut_to(self.start, self.end) for look in self.whole_looks]
        self.shared = [look.cut_to(self.start, self.end) for look in shared.between(self.start, self.end, sliver)]
        self.stray_robot_looks = stray.between(self.start, self.end, sliver)
        self._evidence: dict[str | None, Evidence] = {}

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def valid_share(self) -> float:
        return sum(self.seconds[state] for state in VALID) / self.length

    @property
    def held_at_the_cue(self) -> str:
        """The target of a look that had begun by the trial's start, however soon it ends. It may be empty."""
        cue = self.start + ROUNDING
        return next((look.target for look in self.whole_looks_and_slivers if look.start <= cue < look.end), "")

    def looks_at(self, target: str) -> list[Look]:
        return [look for look in self.looks if look.target == target]

    def dwell(self, looks: Iterable[Look | SharedLook]) -> float:
        return sum((end - start for look in looks for start, end in recorded(self.timeline, look.start, look.end)), 0.0)

    def evidence(self, target: str | None) -> Evidence:
        """A glance between two other targets is no look at this one, unless most of the trial is that unclear."""
        if target not in self._evidence:
            is_mostly_ambiguous = self.seconds[State.AMBIGUOUS] > FOR_A_TOTAL * self.length
            unobserved = list(self.timeline.unobserved(self.start, self.end, target, is_strict=is_mostly_ambiguous))
            self._evidence[target] = self.evidence_without(unobserved)
        return self._evidence[target]

    def evidence_without(self, unobserved: Sequence[Stretch]) -> Evidence:
        share = 1 - sum(stretch.length for stretch in unobserved) / self.length
        return Evidence(unobserved, round(share, 3), self.is_cut_short, self.length < SHORTEST_TRIAL + ROUNDING)

    def shifts(self) -> Iterator[tuple[str, str]]:
        """From one target to another. Two looks follow each other only if no third can hide between them."""
        for first, second in pairwise(self.looks):
            if first.target != second.target and not self.evidence(None).may_hide_a_look(first.end, second.start):
                yield first.target, second.target


def recorded(timeline: Timeline, start: float, end: float) -> Iterator[tuple[float, float]]:
    """The parts of this time that have frames. A look may go on across a gap, but that time was not seen."""
    for stretch in timeline.between(start, end):
        if stretch.state == NO_FRAMES:
            if stretch.start > start:
                yield start, stretch.start
            start = stretch.end
    if end > start:
        yield start, end


def see(trials: Iterable[Trial], timeline: Timeline) -> list[SeenTrial]:
    looks, shared = _LookIndex(timeline.looks), _LookIndex(timeline.shared)
    stray = _LookIndex(timeline.stray_robot_looks)
    return [SeenTrial(trial, timeline, looks, shared, stray) for trial in trials]
