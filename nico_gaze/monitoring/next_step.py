"""The one thing that an experimenter should do next."""

from dataclasses import dataclass

from nico_gaze.attention.result import Result
from nico_gaze.defaults import Word
from nico_gaze.monitoring.advice import Need
from nico_gaze.monitoring.readiness import Readiness
from nico_gaze.monitoring.verdict import Level
from nico_gaze.people.gaze import Identity
from nico_gaze.recording.layout import Check
from nico_gaze.recording.status import RecordingStatus


class Part(Word):
    READY = "ready"
    SETUP = "setup"
    PARTICIPANT = "participant"
    RECORD = "record"
    RESULTS = "results"


@dataclass(frozen=True)
class Step:
    part: Part  # of the console
    text: str
    is_urgent: bool = False


@dataclass(frozen=True)
class Progress:
    is_set_up: bool
    code: str  # of the locked participant
    check: Check | None  # of their accuracy
    recording: RecordingStatus | None
    is_recorded: bool  # whether a recording of theirs has ended


def _repair(readiness: Readiness, progress: Progress) -> Step | None:
    if readiness[Need.CAMERAS].level is not Level.RED and not progress.is_set_up:
        return Step(Part.SETUP, "Set up the lab: print the sheet, and lay it on the table.")
    for verdict in readiness.values():
        if verdict.level is Level.RED:
            return Step(Part.READY, f"{verdict.finding} {verdict.advice}", is_urgent=True)
    return None


def _with_recording(recording: RecordingStatus | None) -> Step:
    if recording is None:
        return Step(Part.RECORD, "Start recording.")
    if recording.trial:
        return Step(Part.RECORD, f"End trial {recording.trial.name} when it is over.")
    return Step(Part.RECORD, f"Start trial {recording.next_trial}, or stop the recording.")


def _with_participant(result: Result, progress: Progress) -> Step:
    code, recording = progress.code, progress.recording
    if result.primary is None:
        if any(person.identity is Identity.UNCONFIRMED for person in result.people):
            return Step(
                Part.PARTICIPANT, f"Is the person in view {code}? Their looks do not count until you say.", True
            )
        return Step(Part.PARTICIPANT, f"{code} is not in view. Ask them to sit down.", bool(recording))
    if not (recording and (recording.trial or recording.finished_trials)):
        if progress.check is None:
            return Step(Part.PARTICIPANT, f"Check the accuracy for {code}.")
        if progress.check.is_poor:
            return Step(Part.PARTICIPANT, f"The accuracy for {code} is poor. See why, and check again.", True)
    return _with_recording(recording)


def next_step(result: Result | None, readiness: Readiness, progress: Progress, only_hands: bool = False) -> Step:
    """`only_hands`: hands are looked for, and the cameras are turned away from the seat."""
    if step := _repair(readiness, progress):
        return step
    assert result  # or the cameras would be red
    if progress.code and progress.is_recorded and not progress.recording:
        return Step(Part.RESULTS, f"{progress.code} is recorded. Give the next participant's code, or make the report.")
    if progress.code:
        return _with_recording(progress.recording) if only_hands else _with_participant(result, progress)
    if not result.scene.each and not progress.recording:
        return Step(Part.SETUP, "Add the objects that people will look at.")
    if only_hands and progress.recording:
        return _with_recording(progress.recording)
    if only_hands:
        return Step(Part.RECORD, "Start recording. To give a code first, turn the camera to the participant's face.")
    if not result.people:
        return Step(Part.PARTICIPANT, "Ask the participant to sit down and face the robot.")
    return Step(Part.PARTICIPANT, "Click the participant's face, and give their code.")
