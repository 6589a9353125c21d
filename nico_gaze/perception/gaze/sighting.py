"""The gaze of each face that a camera sees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.faces.face import Face
from nico_gaze.perception.faces.fit import SURE
from nico_gaze.perception.faces.shape import average_face
from nico_gaze.perception.gaze.model import GazeModel, Predictions
from nico_gaze.perception.head.pose import CameraHeads

UNUSABLE = 0.8  # above a half, because eyes that look steeply down seem shut
HEAD_ONLY_SIGMA = 0.26  # radians between where a head and its eyes point
PROFILE = 1.15  # radians of head yaw beyond which the network has seen too few eyes
BLOCKY = 1.9  # JPEG reaches this below a quality of about 15
SMALL_FACE = 25.0  # pixels between the pupils; the network has seen no smaller


@dataclass(frozen=True)
class Sighting:
    """One face in one camera, in the frame of the results."""

    camera: Camera
    track: int
    viewpoint: Vector  # the camera's position
    head: Pose
    anchor: Vector  # a point of the face that both cameras can place well
    size: float  # of the face over the average one that `head` and `anchor` assume
    direction: Vector
    sigma: Angles  # in yaw and in pitch
    eyes_usable: bool
    eye_pixels: float


def head_angles(face: Face, head: Pose) -> Angles:
    """Yaw and pitch from the line to the camera, and the clockwise roll that is left in the level strip."""
    turn = face.strip_view.rotation.T @ head.rotation
    return np.array([*angles_from_direction(turn @ average_face().ahead), math.atan2(turn[1, 1], turn[0, 1])])


def _widening(face: Face) -> float:
    """What the network cannot tell from its patches: a tiny face, doubtful landmarks, and ruinous compression."""
    return max(SMALL_FACE / face.eye_pixels, 1) * max(2 - face.score / SURE, 1) * max(face.blockiness / BLOCKY, 1)


def _predict(model: GazeModel, faces: Sequence[Face], heads: Angles) -> Predictions:
    eyes = np.array([model.crop.cut(face.strip, face.eye_centres, face.strip_scale) for face in faces])
    return model.predict(eyes, heads, np.array([face.eye_places for face in faces]))


def _sighting(name: Camera, camera: Pose, face: Face, head: Pose, turn: Angles, said: Predictions) -> Sighting:
    """`turn` holds the head's angles, and `said` is the network's answer for this one face."""
    sigma = said.sigma * _widening(face)
    usable = bool(said.unusable < UNUSABLE and sigma.min() < HEAD_ONLY_SIGMA and abs(turn[0]) < PROFILE)
    in_strip = direction_from_angles(said.angles if usable else turn[:2])
    shape = average_face()
    return Sighting(
        camera=name,
        track=face.id,
        viewpoint=camera.position,
        head=camera @ head,
        anchor=camera.apply(head.apply(shape.weights @ shape.points)),
        size=float(said.size),
        direction=camera.rotation @ face.strip_view.rotation @ in_strip,
        sigma=sigma if usable else np.full(2, HEAD_ONLY_SIGMA),
        eyes_usable=usable,
        eye_pixels=face.eye_pixels,
    )


def sight_faces(model: GazeModel, views: Sequence[CameraHeads], cameras: Mapping[Camera, Pose]) -> list[Sighting]:
    """All faces go through the network as one batch."""
    seen = [(view.seen.camera, *pair) for view in views for pair in zip(view.seen.faces, view.heads, strict=True)]
    if not seen:
        return []
    turns = np.array([head_angles(face, head) for _, face, head in seen])
    batch = _predict(model, [face for _, face, _ in seen], turns)
    return [
        _sighting(name, cameras[name], face, head, turn, Predictions(*said))
        for (name, face, head), turn, *said in zip(seen, turns, *batch, strict=True)
    ]
