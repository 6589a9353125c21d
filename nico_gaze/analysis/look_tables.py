"""The rows of looks.csv, gestures.csv, targets.csv and transitions.csv."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from nico_gaze.analysis.evidence import SLIVER, SeenTrial, recorded
from nico_gaze.analysis.hand_measures import gaze_lead
from nico_gaze.analysis.measures import of_target
from nico_gaze.analysis.rows import KEYS, Row, keys_of
from nico_gaze.analysis.sessions import Session
from nico_gaze.analysis.stays import Span
from nico_gaze.analysis.target_names import is_object
from nico_gaze.analysis.timeline import ROUNDING, Timeline
from nico_gaze.scene.workspace import ROBOT

LOOK_COLUMNS = (*KEYS, "target", "start_s", "length_s", "look_start_s", "look_length_s")
GESTURE_COLUMNS = (
    *(*KEYS, "gesture", "target", "hand", "owner"),
    *("start_s", "length_s", "gesture_start_s", "gesture_length_s", "gaze_lead_s"),
)
TRANSITION_COLUMNS = (*KEYS, "from", "to", "count")


def by_trial(trials: Iterable[SeenTrial]) -> list[list[SeenTrial]]:
    """The table may have a row for each target of one trial."""
    rows = defaultdict(list)
    for seen in trials:
        rows[seen.trial.name, seen.start, seen.end].append(seen)
    return list(rows.values())


def _outside(whole: Span, trials: Iterable[SeenTrial]) -> Iterator[Span]:
    """`trials` are in the order of their starts."""
    start, end = whole
    for seen in trials:
        yield start, min(seen.start, end)
        start = max(start, seen.end)
    yield start, end


def _parts(whole: Span, trials: Sequence[SeenTrial], session: Session, timeline: Timeline) -> Iterator[Row]:
    """Of a span, in each of its trials and outside them, without the gaps in the recording."""
    parts = [(max(whole[0], seen.start), min(whole[1], seen.end), seen.trial.name) for seen in trials]
    for first, last in session.parts:
        ours = max(whole[0], first), min(whole[1], last)
        parts += [(start, end, "") for start, end in _outside(ours, trials) if end - start > ROUNDING]
    for first, last, name in sorted(parts):
        for start, end in recorded(timeline, first, last):
            yield {"trial": name or None, "start_s": start, "length_s": end - start}


def look_rows(session: Session, timeline: Timeline, trials: Sequence[SeenTrial]) -> Iterator[Row]:
    """A row for each part of a look, so that the lengths under a trial add up to its dwell."""
    trials_of = defaultdict(list)
    for seen in sorted(trials, key=lambda seen: seen.start):
        for look in seen.whole_looks:
            trials_of[id(look)].append(seen)
    keys = keys_of(session.trials[0])
    for look in timeline.looks:
        whole = keys | {"target": look.target, "look_start_s": look.start, "look_length_s": look.length}
        yield from (whole | part for part in _parts((look.start, look.end), trials_of[id(look)], session, timeline))


def gesture_rows(session: Session, timeline: Timeline, trials: Sequence[SeenTrial]) -> Iterator[Row]:
    """Cut as the looks are. Those of a hand that may be the participant's are there too."""
    hands, keys = timeline.hands, keys_of(session.trials[0])
    in_order = sorted(trials, key=lambda seen: seen.start)
    owned = [*((one, "participant") for one in hands.gestures), *((one, "unknown") for one in hands.doubtful)]
    for one, owner in sorted(owned, key=lambda pair: pair[0].start):
        whole = keys | {"gesture": one.kind, "target": one.target, "hand": one.hand, "owner": owner}
        whole |= {"gesture_start_s": one.start, "gesture_length_s": one.end - one.start}
        whole["gaze_lead_s"] = gaze_lead(one, timeline) if owner == "participant" else None
        its_trials = [seen for seen in in_order if min(one.end, seen.end) - max(one.start, seen.start) > SLIVER]
        yield from (whole | part for part in _parts((one.start, one.end), its_trials, session, timeline))


def objects_in(timeline: Timeline) -> set[str]:
    """Those that the participant could look at. A group stands for its members."""
    return set(filter(is_object, frozenset().union(*{stretch.judged for stretch in timeline.stretches})))


def target_rows(rows: Sequence[SeenTrial], objects: Collection[str]) -> Iterator[tuple[SeenTrial, Row]]:
    """Each target of one trial, once. It goes with the row that names it, or else with the first."""
    first, cued = rows[0], {seen.trial.target: seen for seen in rows if seen.trial.target}
    in_view = frozenset().union(*{stretch.judged for stretch in first.stretches})
    for target in sorted({ROBOT, *objects, *in_view, *cued, *(look.target for look in first.looks)}):
        yield cued.get(target, first), {"target": target, "is_cued": int(target in cued), **of_target(first, target)}


def transition_rows(seen: SeenTrial) -> Iterator[Row]:
    for (origin, goal), count in sorted(Counter(seen.shifts()).items()):
        if seen.evidence(None).supports(count):
            yield keys_of(seen.trial) | {"from": origin, "to": goal, "count": count}
