"""What is kept of one session, once its recording has been read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nico_gaze.analysis import coding
from nico_gaze.analysis.areas import Areas
from nico_gaze.analysis.pictures import Pictures
from nico_gaze.analysis.rows import Row
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.recording.sitting import Sitting


@dataclass
class MeasuredTrial:
    trial: Trial
    measures: Row  # without the user's own columns
    targets: list[Row] = field(default_factory=list)
    areas: Areas | None = None  # None for a recording that could not be read


@dataclass
class Findings:
    quality: Row
    trials: list[MeasuredTrial]
    looks: list[Row] = field(default_factory=list)
    transitions: list[Row] = field(default_factory=list)
    gestures: list[Row] | None = None  # None where hands were off
    confusion: coding.Confusion = field(default_factory=Counter)
    pictures: Pictures | None = None  # None for a recording that could not be read
    made_with: Mapping[str, Any] | None = None
    sitting: Sitting | None = None
    robot_had_a_target: bool = False
    was_read_anew: bool = False  # from its sitting's video


def confusion_of(findings: Iterable[Findings]) -> coding.Confusion:
    return sum((one.confusion for one in findings), Counter())


def has_hands(findings: Iterable[Findings]) -> bool:
    return any(one.gestures is not None for one in findings)


def in_order(findings: Iterable[Findings]) -> list[MeasuredTrial]:
    """That of the table of trials."""
    return sorted((one for found in findings for one in found.trials), key=lambda one: one.trial.row)
