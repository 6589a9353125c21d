"""What goes on in a recording and in a check of accuracy, for whoever shows it."""

from dataclasses import dataclass
from pathlib import Path

from nico_gaze.recording.layout import Check, Note


@dataclass(frozen=True)
class GoingTrial:
    name: str
    target: str  # it may be empty
    labels: dict[str, str]
    seconds: float  # of wall time since its start


@dataclass(frozen=True)
class RecordingStatus:
    folder: Path
    seconds: float  # of wall time since its start
    with_video: bool
    trial: GoingTrial | None
    finished_trials: int  # in this sitting, without those that were aborted or cut off
    next_trial: str  # one more than the present participant's highest number in this sitting
    notes: list[Note]


@dataclass(frozen=True)
class Prompt:
    target: str
    number: int  # from 1
    count: int
    is_measuring: bool  # false while there is time to read it out


@dataclass(frozen=True)
class CheckStatus:
    prompt: Prompt | None  # None unless a prompted check runs
    check: Check | None  # the present participant's newest, if enough of its looks were seen
    is_kept: bool  # whether that is in a recording
    failure: str  # why the newest attempt gave no figures
