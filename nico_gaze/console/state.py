"""All that the page shows, gathered from the pipeline at the moment that it asks."""

from dataclasses import asdict, replace
from typing import Any

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.console.controls import Controls
from nico_gaze.console.host import Host
from nico_gaze.console.views import Json, picture_view, table_view
from nico_gaze.defaults import ROBOT
from nico_gaze.drawing.marks import hand_in_words
from nico_gaze.monitoring.monitor import LOOKS_SPAN, Snapshot
from nico_gaze.monitoring.next_step import Progress, next_step
from nico_gaze.monitoring.readiness import FROZEN, judge_readiness
from nico_gaze.monitoring.seat_view import looks_away_from_seat
from nico_gaze.problems import Cause
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.scene.workspace import PERSON

NOTES_SHOWN = 20
PICTURED = (Cause.PICTURE, Cause.STILL_PARTICIPANT)


def _target_in_words(target: str) -> str:
    return "the robot" if target == ROBOT else target.replace(PERSON, "person ", target.startswith(PERSON))


def _name(person: PersonResult) -> str:
    return person.participant or f"Person {person.id}"


def _person(person: PersonResult) -> Json:
    doing = person.state.in_words
    if person.attended:
        doing = f"looks at {_target_in_words(person.attended)}"
    return {
        "id": person.id,
        "name": _name(person),
        "identity": person.identity,
        "is_primary": person.primary,
        "doing": doing,
        "probability": round(float(person.probability), 2) if person.attended else None,
    }


def _hand(hand: HandResult, result: Result) -> Json:
    return {
        "id": hand.id,
        "name": next((_name(person) for person in result.people if person.id == hand.person), "A hand"),
        "is_resting": hand.gesture is Gesture.RESTING,
        "doing": hand_in_words(hand),
        "probability": round(float(hand.probability), 2) if hand.target else None,
    }


def _setup(controls: Controls, snapshot: Snapshot) -> Json:
    status = controls.setup.status
    corners: list[Any] = []
    if snapshot.capture and (shot := snapshot.capture.shots[0]).camera in status.corners:
        corners = (status.corners[shot.camera] / shot.image.shape[1::-1]).round(4).tolist()
    return {
        "folder": controls.setup.folder,
        "is_searching": status.is_searching,
        "corners": corners,  # as shares of the picture
        "can_save": status.can_save,
        "advice": status.advice,
        "report": status.report,
    }


def state_of(host: Host, controls: Controls, snapshot: Snapshot, recorded_code: str, with_picture: bool) -> Json:
    """`recorded_code` is that of the participant who was recorded last."""
    result, capture, workspace = snapshot.result, snapshot.capture, host.stages.workspace
    recording, code, check = host.recorder.status, host.recorder.participant, controls.check.status
    folder = recording.folder if recording else controls.recordings
    failures = host.recorder.problems
    only_hands = bool(host.stages.settings.hands and result and looks_away_from_seat(result, host.stages.rig))
    problems = [*failures, *controls.setup.problems]
    readiness = judge_readiness(snapshot, workspace, folder, problems, host.silence(), bool(host.played), only_hands)
    progress = Progress(workspace is not None, code, check.check, recording, code == recorded_code)
    return {
        "next": next_step(result, readiness, progress, only_hands),
        "readiness": [{"need": need, **asdict(verdict)} for need, verdict in readiness.items()],
        "is_live": result is not None,
        "played": host.played,
        "is_frozen": bool(capture and not host.played and snapshot.unchanged[capture.shots[0].camera] > FROZEN),
        "stamp": result and result.stamp,
        "picture": picture_view(capture.shots[0], result) if with_picture and capture and result else None,
        "table": workspace and table_view(workspace, result),
        "people": [_person(person) for person in result.people] if result else [],
        "hands": [_hand(hand, result) for hand in result.hands] if result else [],
        "only_hands": only_hands,
        "still_faces": [problem.cause.name for problem in snapshot.problems if problem.cause in PICTURED],
        "looks": snapshot.looks,
        "looks_span": LOOKS_SPAN,
        "targets": host.stages.scene.target_names,
        "setup": _setup(controls, snapshot),
        "workspace_file": host.labs.workspace_file,
        "objects": controls.editor.objects,
        "code": code,
        "is_recorded": progress.is_recorded and not recording,
        "check": check,
        "is_check_poor": bool(check.check and check.check.is_poor),
        "recordings": controls.recordings,
        "recording": recording and replace(recording, notes=recording.notes[-NOTES_SHOWN:]),
        "is_unwritten": any(problem.cause is Cause.NOT_RECORDED for problem in failures),
        "plan": controls.plan,
    }


def results_of(controls: Controls) -> Json:
    return {"sittings": controls.results.sittings(), "report": controls.results.report}
