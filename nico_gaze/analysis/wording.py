"""The words for a study's measures, states and exclusions, in the report, its figures and its Methods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nico_gaze.analysis.counts import FirstLooks
from nico_gaze.analysis.evidence import CUT_SHORT
from nico_gaze.analysis.exclusions import ANTICIPATION, NOT_READ, TOO_LITTLE_VALID_TIME, UNFINISHED
from nico_gaze.analysis.options import Analysis
from nico_gaze.attention.selection import State


@dataclass(frozen=True)
class Measure:
    name: str  # its column
    title: str
    unit: str
    meaning: str

    @property
    def is_share(self) -> bool:
        return self.unit == OF_TRIALS

    def text(self, value: float) -> str:
        if math.isnan(value):
            return "\N{EN DASH}"
        return f"{100 * value:.1f}" if self.is_share else f"{value:.3f}" if self.unit == "s" else f"{value:.2f}"


OF_TRIALS, A_TRIAL = "% of trials", "per trial"
MAIN_MEASURES = (
    Measure("first_look_s", "Latency", "s", "From the cue to the first look at the target, in trials that have one."),
    Measure("dwell_s", "Dwell time", "s", "The time on the target in a trial."),
    Measure("first_look_right", "First look correct", OF_TRIALS, "The first object after the cue is the target."),
    Measure("gaze_following", "Gaze following", OF_TRIALS, "The first object after the robot's face is the target."),
    Measure("eye_contact_s", "Eye contact", "s", "The time on the robot's face in a trial."),
    Measure("alternations", "Alternations", A_TRIAL, "Shifts between the robot's face and the target, either way."),
    Measure("shared_attention_s", "Shared attention", "s", "The time in a trial in which both look at one target."),
    Measure("robot_led_episodes", "Robot-led episodes", A_TRIAL, "Shared attention in which the robot looked first."),
    Measure(
        "person_led_episodes", "Person-led episodes", A_TRIAL, "Shared attention in which the person looked first."
    ),
)
MAIN_HAND_MEASURES = (
    Measure("first_gesture_s", "Gesture latency", "s", "From the cue to the first pointing, reach, touch or grasp."),
    Measure("first_gesture_right", "First gesture correct", OF_TRIALS, "That gesture's object is the target."),
    Measure("gaze_lead_s", "Eye-hand lead", "s", "From the look at that gesture's object to the gesture's onset."),
)
AREA_NAMES = {"target": "Target", "other_objects": "Other objects", "robot": "Robot"}


def reason_in_words(reason: str, analysis: Analysis) -> str:
    """It follows "because" or "if"."""
    target, any_one = "target object", "any object"
    if analysis.anticipation_of_faces:
        target, any_one = "target", "it or any object"
    return {
        NOT_READ: "its recording could not be read",
        UNFINISHED: "it was not finished",
        CUT_SHORT: "it was not recorded in full",
        TOO_LITTLE_VALID_TIME: f"the eyes could be read for under {100 * analysis.min_valid:g}% of it",
        ANTICIPATION: (
            f"its {target} was already being looked at, or a look at {any_one} began, within its first "
            f"{1000 * analysis.anticipation:g} ms"
        ),
    }[reason]


def first_looks_in_words(looks: FirstLooks) -> str:
    return (
        f"Of the {counted(looks.total, f'included {looks.noun}')}{' with a target' if looks.noun == 'trial' else ''}, "
        f"{looks.timed} had a latency, {looks.none} had no look at the target, "
        f"and in {looks.unknown} the first look could not be determined."
    )


def state_in_words(state: str) -> str:
    return "no pose" if state == State.UNKNOWN else state.replace("_", " ")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], last: str = "and", most: int | None = None) -> str:
    if most and len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
