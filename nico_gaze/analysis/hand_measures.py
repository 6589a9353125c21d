"""A trial's measures of the hands. One that is not known is left out."""

import math
from collections.abc import Iterator, Sequence

from nico_gaze.analysis.evidence import LONGEST_BLINK, SLIVER, Evidence, SeenTrial, recorded
from nico_gaze.analysis.gestures import KINDS, TimedGesture
from nico_gaze.analysis.rows import Row
from nico_gaze.analysis.target_names import is_object
from nico_gaze.analysis.timeline import NO_FRAMES, ROUNDING, SOMEONE_ELSE, UNCONFIRMED, Stretch, Timeline
from nico_gaze.scene.hands import Gesture

ONE_MOVEMENT = 0.3  # seconds between two gestures of one hand at one object, up to which the second goes on from it
LONGEST_LEAD = 1.0  # seconds from the end of a look to the gesture that it leads
CONTACT = (Gesture.TOUCHING, Gesture.HOLDING)

HAND_WORDS = ("first_gesture", "first_gesture_target", "first_touch_target")
HAND_NUMBERS = (
    *("first_gesture_s", "first_gesture_right", "first_touch_s", "first_touch_right", "gaze_lead_s"),
    *(f"{kind}_s" for kind in KINDS),
)
HAND_MEASURES = (*HAND_WORDS, *HAND_NUMBERS)


def gaze_lead(gesture: TimedGesture, timeline: Timeline) -> float | None:
    """From the onset of the look at its object to its own. It is negative if the eyes came later."""
    looks = [
        look
        for look in timeline.looks
        if look.target == gesture.target and look.start < gesture.end and gesture.start - LONGEST_LEAD <= look.end
    ]
    earlier = [look for look in looks if look.start <= gesture.start]
    look = earlier[-1] if earlier else next(iter(looks), None)
    if look is None:
        return None
    # A look that is first seen when the eyes come back into view may have begun at any time.
    since = min(look.start, gesture.start) - 2 * LONGEST_BLINK
    unseen = Evidence(list(timeline.unobserved(since, look.start, gesture.target, False)), 1.0, False, False)
    return None if unseen.may_hide_a_look(since, look.start) else gesture.start - look.start


def _evidence(seen: SeenTrial) -> Evidence:
    """Hands need no face in view, but nothing says that they are the participant's while only somebody else is."""
    spans = [(one.start, one.end) for one in seen.stretches if one.state in (NO_FRAMES, SOMEONE_ELSE, UNCONFIRMED)]
    spans += [(max(start, seen.start), min(end, seen.end)) for start, end in seen.timeline.hands.unwatched]
    unobserved = [Stretch(NO_FRAMES, start, end) for start, end in _joined(spans)]
    return seen.evidence_without(unobserved)


def _joined(spans: Sequence[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    """Without the time that an earlier one covers."""
    covered = -math.inf
    for start, end in sorted(spans):
        if end > max(start, covered):
            yield max(start, covered), end
            covered = end


def _in_trial(gestures: Sequence[TimedGesture], seen: SeenTrial) -> list[TimedGesture]:
    return [one for one in gestures if min(one.end, seen.end) - max(one.start, seen.start) > SLIVER]


def _after_the_cue(gestures: Sequence[TimedGesture], seen: SeenTrial) -> list[TimedGesture]:
    """A reach that began before the cue is no answer to it, and nor is the touch that it ends in."""
    cue, fresh = seen.start + ROUNDING, []
    early: dict[tuple[int, str], float] = {}  # until when each movement from before the cue has gone on
    for one in gestures:
        movement = one.hand, one.target
        if one.start <= cue or one.start <= early.get(movement, -math.inf) + ONE_MOVEMENT:
            early[movement] = one.end
        elif one.start < seen.end:
            fresh.append(one)
    return fresh


def _first(seen: SeenTrial, evidence: Evidence, kinds: Sequence[str]) -> TimedGesture | None:
    """None if an earlier one could be hidden, or if an earlier one may have been theirs."""
    hands = seen.timeline.hands
    first = next((one for one in _after_the_cue(hands.gestures, seen) if one.kind in kinds), None)
    if first is None or not evidence.supports_first_look(seen.start, first.start):
        return None
    rivals = (one for one in _after_the_cue(hands.doubtful, seen) if one.kind in kinds)
    return None if any(one.start < first.start for one in rivals) else first


def _of_first(name: str, gesture: TimedGesture, seen: SeenTrial) -> Row:
    target = seen.trial.target
    row: Row = {f"{name}_target": gesture.target, f"{name}_s": gesture.start - seen.start}
    if is_object(target) and target in seen.timeline.targets:
        row[f"{name}_right"] = int(gesture.target == target)
    return row


def hand_measures(seen: SeenTrial) -> Row:
    hands, row = seen.timeline.hands, Row()
    if not hands.were_on:
        return row
    evidence = _evidence(seen)
    if first := _first(seen, evidence, KINDS):
        row |= _of_first("first_gesture", first, seen)
        row |= {"first_gesture": first.kind, "gaze_lead_s": gaze_lead(first, seen.timeline)}
    if touch := _first(seen, evidence, CONTACT):
        row |= _of_first("first_touch", touch, seen)
    theirs, doubtful = _in_trial(hands.gestures, seen), _in_trial(hands.doubtful, seen)
    for kind in set(KINDS) - {one.kind for one in doubtful}:
        # Two hands on one thing do not make the time twice as long.
        spans = _joined([(max(one.start, seen.start), min(one.end, seen.end)) for one in theirs if one.kind == kind])
        seconds = sum((end - start for span in spans for start, end in recorded(seen.timeline, *span)), 0.0)
        if evidence.supports(seconds):
            row[f"{kind}_s"] = seconds
    return row
