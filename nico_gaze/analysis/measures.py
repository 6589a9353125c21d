"""One trial's measures."""

import math

from nico_gaze.analysis.evidence import SeenTrial
from nico_gaze.analysis.exclusions import NOT_READ, why_excluded
from nico_gaze.analysis.hand_measures import HAND_MEASURES, hand_measures
from nico_gaze.analysis.joint_measures import JOINT_MEASURES, joint_measures
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.rows import KEYS, Row, keys_of
from nico_gaze.analysis.timeline import STATES, VALID
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.attention.selection import State
from nico_gaze.scene.workspace import ROBOT

ABOUT = (*KEYS, "start_s", "length_s", "target")
_OF_LOOKING = (
    *("first_look_s", "dwell_s", "looks", "eye_contact_s", "valid_share"),
    *(f"{state}_s" for state in STATES[1:]),
)
NUMBERS = (*_OF_LOOKING, *JOINT_MEASURES)
OF_THE_TARGET = (
    *("first_look_s", "dwell_s", "looks", "first_look_right", "gaze_following", "alternations"),
    *("first_gesture_right", "first_touch_right"),
)
MEASURES = (*_OF_LOOKING, "missing_because", *JOINT_MEASURES, "excluded", *HAND_MEASURES)


def _empty(trial: Trial) -> Row:
    length = None if trial.length == math.inf else trial.length
    about = keys_of(trial) | {"start_s": trial.start, "length_s": length, "target": trial.target}
    return about | dict.fromkeys(MEASURES)


def not_read(trial: Trial) -> Row:
    return _empty(trial) | {"missing_because": NOT_READ, "excluded": NOT_READ}


def measure(seen: SeenTrial, analysis: Analysis) -> Row:
    seconds = seen.seconds
    row = _empty(seen.trial) | {"length_s": seen.length, "valid_share": seen.valid_share}
    row |= {f"{state}_s": seconds[state] for state in STATES if state not in VALID}
    row["eye_contact_s"] = of_target(seen, ROBOT).get("dwell_s")
    if seen.evidence(None).supports(seconds[State.ELSEWHERE]):
        row["elsewhere_s"] = seconds[State.ELSEWHERE]
    if seconds[State.AMBIGUOUS] or seen.evidence(None).supports(0):
        row["ambiguous_s"] = seconds[State.AMBIGUOUS]
    if seen.trial.target:
        row |= of_target(seen, seen.trial.target)
    return row | joint_measures(seen) | hand_measures(seen) | {"excluded": why_excluded(seen, analysis)}


def of_target(seen: SeenTrial, target: str) -> Row:
    looks, evidence = seen.looks_at(target), seen.evidence(target)
    row: Row = {}
    if looks and evidence.supports_first_look(seen.start, looks[0].start):
        row["first_look_s"] = looks[0].start - seen.start
    if evidence.supports(len(looks)):
        row |= {"dwell_s": seen.dwell(looks), "looks": len(looks)}
    if "looks" not in row or (looks and "first_look_s" not in row):
        row["missing_because"] = evidence.reason()
    return row
