"""Reading the JSON Lines of `nico-gaze run` back. A field that an older release did not write is None."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from nico_gaze.attention.events import Event
from nico_gaze.attention.selection import State
from nico_gaze.errors import GazeError
from nico_gaze.people.gaze import Identity
from nico_gaze.scene.clock import USUAL_PERIOD
from nico_gaze.scene.hands import Gesture
from nico_gaze.yaml_files import first_problem

Triple = tuple[float, float, float]


class SavedObject(BaseModel):
    id: str
    position: Triple
    size: Triple
    confidence: float | None = None


class SavedPerson(BaseModel):
    id: int
    origin: Triple
    direction: Triple
    sigma: float
    sigma_yaw: float | None = None
    sigma_pitch: float | None = None
    table_point: Triple | None
    table_covariance: tuple[tuple[float, float], tuple[float, float]] | None
    state: State | None = None
    attended: str | None
    probability: float
    probabilities: dict[str, float]  # the empty key is "nothing"
    dwell: float
    yaw: float
    pitch: float
    head_orientation: tuple[float, float, float, float]
    eyes_usable: bool
    eye_distance: float | None
    calibration_fits: bool
    personalised: bool
    calibration: float | None = None
    primary: bool | None = None
    participant: str | None = None
    identity: Identity | None = None
    target_point: tuple[float, float] | None = None


class SavedHand(BaseModel):
    id: int
    gesture: Gesture
    target: str | None
    probability: float
    person: int | None
    probabilities: dict[str, float]  # the empty key is "nothing"
    position: Triple
    fingertip: Triple
    direction: Triple
    range_sigma: float
    in_stereo: bool


class SavedFrame(BaseModel):
    frame: int
    stamp: float
    time: float = math.nan  # seconds from the first frame
    source: str
    frame_id: str
    people: list[SavedPerson]
    hands: list[SavedHand] | None = None  # None where hands were off
    objects: list[SavedObject] | None = None
    events: list[Event] = Field(default_factory=list)
    problems: list[str] | None = None
    robot_target: str | None = None
    made_with: dict[str, Any] | None = None  # in the first frame


def _fill_in_times(frame: SavedFrame, previous: SavedFrame | None, period: float) -> None:
    """Older releases wrote only stamps. Where those jump back, the frame first holds the ends by the old stamps."""
    if previous is None:
        frame.time, ends = 0.0, 0
    elif frame.stamp >= previous.stamp:
        frame.time, ends = previous.time + (frame.stamp - previous.stamp), 0
    else:
        frame.time = previous.time + period
        ends = len(list(takewhile(lambda event: event.kind.endswith(("_ended", "_left")), frame.events)))
    for index, event in enumerate(frame.events):
        by = previous if previous and index < ends else frame
        frame.events[index] = replace(event, time=by.time + (event.stamp - by.stamp))


def read_results(path: Path | str, may_be_cut_off: bool = False) -> Iterator[SavedFrame]:
    """Each frame has the objects and problems as they were then, although the file holds only their changes.

    If its writer was killed, the last line `may_be_cut_off`, and is then left out.
    """
    previous, period = None, USUAL_PERIOD
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                try:
                    frame = SavedFrame.model_validate_json(line)
                except ValidationError as error:
                    if may_be_cut_off and not line.endswith("\n"):
                        return
                    raise GazeError(f"{path}, line {number}: not a result: {first_problem(error)}") from error
                if math.isnan(frame.time):
                    _fill_in_times(frame, previous, period)
                if previous:
                    frame.objects = previous.objects if frame.objects is None else frame.objects
                    frame.problems = previous.problems if frame.problems is None else frame.problems
                    frame.robot_target = previous.robot_target if frame.robot_target is None else frame.robot_target
                    period = min(frame.time - previous.time, 1.0) or period
                previous = frame
                yield frame
    except OSError as error:
        raise GazeError(f"{path}: {error.strerror}") from error
