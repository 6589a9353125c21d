"""Whether all is ready for a participant: a verdict for each thing that a study needs."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from scipy.spatial import KDTree

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.monitoring.advice import SET_UP, Need, verdict_of
from nico_gaze.monitoring.light import judge_light
from nico_gaze.monitoring.monitor import Snapshot
from nico_gaze.monitoring.verdict import Level, Verdict, worst
from nico_gaze.perception.gaze.sighting import SMALL_FACE
from nico_gaze.problems import Problem
from nico_gaze.scene.targets import Targets
from nico_gaze.scene.workspace import Workspace

FROZEN = 2.0  # seconds; a real camera's noise changes every picture
SLOW = 12.0  # results a second, under which short looks are missed
GOOD_FACE = 35.0  # pixels between the pupils, from which more are no better
GIGABYTE = 1e9
LEAST_ROOM, AMPLE_ROOM = 0.2 * GIGABYTE, 10 * GIGABYTE  # for two hours of results; for an hour of video
LEAST_SPACING = 0.1  # metres between two objects, even side by side
MOST_NAMES = 4

Readiness = dict[Need, Verdict]

NO_PICTURE = Verdict(Level.AMBER, "Not known without a picture.", "See to the cameras first.")
ONLY_HANDS = Verdict(Level.GREEN, "The camera looks away from the seat, so only hands are read.")
CLOSER = "Let them sit closer, or raise the camera's zoom or resolution."


def _cameras(snapshot: Snapshot, is_played: bool) -> Iterator[Verdict]:
    for camera, seconds in snapshot.unchanged.items():
        if seconds > FROZEN and not is_played:
            finding = f"The {camera} camera has shown the same picture for {seconds:.0f} s."
            yield Verdict(Level.AMBER, finding, "It may be frozen: start it again.")
    if snapshot.rate is None:
        yield Verdict(Level.GREEN, "Pictures are coming.")
    elif snapshot.rate < SLOW:
        advice = "Close other programs, add light, or lower the camera's resolution."
        yield Verdict(Level.AMBER, f"Only {snapshot.rate:.0f} pictures a second are read.", advice)
    else:
        yield Verdict(Level.GREEN, f"{snapshot.rate:.0f} pictures a second are read.")


def _face(result: Result, person: PersonResult | None) -> Verdict:
    if person is None and result.people:
        advice = "Choose the participant, or place the seat where they sit, under Set-up."
        return Verdict(Level.AMBER, "Nobody in view is the participant, or in the seat.", advice)
    if person is None:
        return Verdict(Level.AMBER, "No face is in view.", "Ask somebody to sit down and face the robot.")
    pixels = f"{person.eye_pixels:.0f} pixels between the pupils"
    if person.eye_pixels < SMALL_FACE:
        return Verdict(Level.RED, f"The face is too small: {pixels}.", CLOSER)
    if person.eye_pixels < GOOD_FACE:
        return Verdict(Level.AMBER, f"The face is small: {pixels}.", CLOSER)
    return Verdict(Level.GREEN, f"{pixels}.")


def _geometry(result: Result) -> Verdict:
    if result.located:
        return Verdict(Level.GREEN, "The cameras' places and lenses are known.")
    return Verdict(Level.RED, "Looks cannot be placed on the table.", SET_UP)


def _too_close(objects: Targets) -> tuple[str, str] | None:
    """The members of a group may lie together."""
    close = KDTree(objects.positions).query_pairs(LEAST_SPACING, output_type="ndarray").tolist()
    pairs = ((objects.names[one], objects.names[other]) for one, other in close)
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


def _objects(result: Result, workspace: Workspace | None, only_hands: bool) -> Verdict:
    if workspace is None or not result.located:
        return Verdict(Level.AMBER, "Not known without the geometry.", "See to the geometry first.")
    present = set(result.scene.names)
    if missing := [name for name in dict.fromkeys(workspace.listed_names) if name not in present]:
        names = ", ".join(missing[:MOST_NAMES]) + (" and more" if len(missing) > MOST_NAMES else "")
        advice = "Put them in plain view, or click them under Set-up."
        return Verdict(Level.AMBER if present else Level.RED, f"Not found: {names}.", advice)
    if not present:
        return Verdict(Level.AMBER, "There are none, so only looks at the robot are named.", "Add them under Set-up.")
    if not only_hands and (pair := _too_close(result.scene)):
        finding = f"{pair[0]} and {pair[1]} are under {100 * LEAST_SPACING:g} cm apart."
        return Verdict(Level.AMBER, finding, "Looks at them cannot be told apart: move one.")
    return Verdict(Level.GREEN, f"{len(present)} of {len(present)} have a place.")


def judge_disk(folder: Path) -> Verdict:
    """`folder` need not exist yet."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Verdict(Level.RED, f"Nothing can be written in {nearest}.", "Start with another folder for recordings.")
    free = shutil.disk_usage(nearest).free
    finding = f"{free / GIGABYTE:.1f} GB are free."
    if free < LEAST_ROOM:
        return Verdict(Level.RED, finding, f"Make room on the disk of {folder}.")
    if free < AMPLE_ROOM:
        return Verdict(Level.AMBER, finding, "Make room, or record without video, which takes 8 GB an hour.")
    return Verdict(Level.GREEN, finding)


def _of_frames(
    snapshot: Snapshot, result: Result, workspace: Workspace | None, is_played: bool, only_hands: bool
) -> Readiness:
    capture = snapshot.capture
    return {
        Need.CAMERAS: worst(_cameras(snapshot, is_played)),
        Need.FACE: ONLY_HANDS if only_hands else _face(result, result.primary),
        Need.LIGHT: judge_light(capture.shots[0], result, result.primary) if capture else NO_PICTURE,
        Need.GEOMETRY: _geometry(result),
        Need.OBJECTS: _objects(result, workspace, only_hands),
        Need.CLOCK: Verdict(Level.GREEN, "The pictures' time stamps are steady."),
    }


def judge_readiness(
    snapshot: Snapshot,
    workspace: Workspace | None,
    folder: Path,
    other_problems: Sequence[Problem] = (),
    silence: str = "",
    is_played: bool = False,
    only_hands: bool = False,
) -> Readiness:
    """`folder` is for the recordings. `silence` says why no pictures come. `is_played`: they come from a file.

    `only_hands`: hands are looked for, and the cameras are turned away from the seat.
    """
    if snapshot.result:
        verdicts = _of_frames(snapshot, snapshot.result, workspace, is_played, only_hands)
    else:
        verdicts = dict.fromkeys(Need, NO_PICTURE)
        advice = silence or "Check that the camera is plugged in and started."
        verdicts[Need.CAMERAS] = Verdict(Level.RED, "No pictures are coming.", advice)
    verdicts[Need.DISK] = judge_disk(folder)
    problems = [*other_problems, *snapshot.problems]
    for need, verdict in filter(None, map(verdict_of, reversed(problems))):
        verdicts[need] = worst([verdict, verdicts[need]])
    return verdicts
