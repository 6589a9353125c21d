"""Scoring the whole pipeline on Pointing'04, each photo alone: real people who look as far as 60° down."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from nico_gaze.attention.result import PersonResult
from nico_gaze.datasets.pointing import LENS, Stare
from nico_gaze.defaults import Camera
from nico_gaze.evaluation.eyes import Figures, Prediction, mean_degrees
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.directions import angle_between, direction_from_angles, optical_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.sources import read_image
from nico_gaze.perception.backends import open_gaze_model
from nico_gaze.pipeline import GazePipeline
from nico_gaze.scene.workspace import ROBOT, Placement, Table, TableObject, Workspace
from nico_gaze.settings import Models, Settings

WIDEST_PAN = 45
CAMERA = Pose(optical_frame(np.array([1.0, 0, 0]), np.array([0, 0, -1.0])), np.array([0, 0, 1.9]))
MARKER_DISTANCE, MARKER_SIZE = 2.0, (0.1, 0.1, 0.1)
# By tilt and pan. At 60° down, neighbours would be only 7° apart, so every third is a target.
TARGETS = {(0, 0): ROBOT} | {
    (tilt, pan): f"tilt {tilt}, pan {pan}"
    for tilt, step in ((-15, 15), (-30, 15), (-60, 45))
    for pan in range(-WIDEST_PAN, WIDEST_PAN + 1, step)
}


@dataclass(frozen=True)
class Answer:
    stare: Stare
    person: PersonResult | None

    @property
    def error(self) -> float:
        if self.person is None:
            return math.pi / 2
        return float(angle_between(CAMERA.rotation @ self.stare.direction, self.person.direction))


def room_around(eyes: Image | None) -> Workspace:
    """The markers, as objects around a person's eyes."""
    markers = []
    for (tilt, pan), name in TARGETS.items():
        if eyes is not None and name != ROBOT:
            direction = CAMERA.rotation @ direction_from_angles(np.radians([-pan, tilt]))
            position = eyes + MARKER_DISTANCE * direction
            markers.append(TableObject(id=name, position=position.tolist(), size=MARKER_SIZE))
    return Workspace(
        table=Table(center=(1, 0), size=(3, 3)), objects=tuple(markers), cameras={Camera.LEFT: Placement.of(CAMERA)}
    )


def answers_in(sitting: Sequence[Stare], room: Workspace, models: Models) -> Iterator[Answer]:
    pipeline = GazePipeline({Camera.LEFT: LENS}, room, Settings(**vars(models)))
    for stare in sitting:
        pipeline.reset()
        people = pipeline.process(read_image(stare.path), 0.0).people
        yield Answer(stare, people[0] if people else None)


def downward_sittings(stares: Sequence[Stare], left_out: Container[str] = ()) -> Iterator[list[Stare]]:
    chosen = [s for s in stares if s.tilt <= 0 and abs(s.pan) <= WIDEST_PAN and s.person not in left_out]
    for _, sitting in groupby(sorted(chosen, key=lambda s: s.path.name), lambda s: (s.person, s.sitting)):
        yield list(sitting)


def answer_stares(stares: Sequence[Stare], models: Models) -> list[Answer]:
    """For the people whom the weights were not trained on. The set does not say where they sit, so that comes first."""
    answers: list[Answer] = []
    for sitting in downward_sittings(stares, left_out=open_gaze_model(models).trained_on):
        origins = [answer.person.origin for answer in answers_in(sitting, room_around(None), models) if answer.person]
        answers += answers_in(sitting, room_around(np.median(origins, 0) if origins else None), models)
    return answers


def _share(values: Sequence[float]) -> float | None:
    return round(float(np.mean(values)), 3) if values else None


def score_stares(answers: Sequence[Answer]) -> Figures:
    """A photo without an answer counts as 90° and a wrong target."""
    figures: Figures = {"people": len({answer.stare.person for answer in answers}), "photos": len(answers)}
    if not answers:
        return figures
    figures["mean_deg"] = mean_degrees(np.array([answer.error for answer in answers]))
    for tilt in sorted({answer.stare.tilt for answer in answers}, reverse=True):
        figures[f"{-tilt}_down_deg"] = mean_degrees(np.array([a.error for a in answers if a.stare.tilt == tilt]))
    aimed = [(TARGETS[key], a.person) for a in answers if (key := (a.stare.tilt, a.stare.pan)) in TARGETS]
    named = [(target, person) for target, person in aimed if person and person.attended]
    return figures | {
        "eyes_usable": _share([bool(answer.person and answer.person.eyes_usable) for answer in answers]),
        "within_two_sigma": _share([answer.error < 2 * answer.person.sigma for answer in answers if answer.person]),
        "right_target": _share([bool(person and person.attended == target) for target, person in aimed]),
        "named_targets_right": _share([person.attended == target for target, person in named]),
        "their_mean_probability": _share([person.probability for _, person in named]),
    }


def evaluate_stares(stares: Sequence[Stare], models: Models) -> tuple[Figures, list[Prediction]]:
    answers = answer_stares(stares, models)
    left_out = sum(map(len, downward_sittings(stares))) - len(answers)
    rows = [(a.stare.path.name, a.person.yaw, a.person.pitch, a.person.sigma) for a in answers if a.person]
    return {"data": "real", "left_out_as_trained_on": left_out} | score_stares(answers), rows
