"""The gaze of each face that a camera sees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Angles, Image, Numbers, Pixels, Vector
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.faces.face import CameraFaces, Face
from nico_gaze.perception.faces.fit import SURE
from nico_gaze.perception.faces.shape import average_face
from nico_gaze.perception.gaze.closure import CROP, HIDDEN, closures, resolution
from nico_gaze.perception.gaze.eye_patches import Crop
from nico_gaze.perception.gaze.model import GazeModel, Predictions
from nico_gaze.perception.head.pose import CameraHeads

HEAD_ONLY_SIGMA = 0.26  # radians between where a head and its eyes point
MOSTLY_EYES = 0.5  # the share from which an answer counts as read from the eyes
PROFILE = 1.15  # radians of head yaw beyond which the network has seen too few eyes
BLOCKY = 1.9  # JPEG reaches this below a quality of about 15
SMALL_FACE = 25.0  # pixels between the pupils; the network has seen no smaller
READABLE = 16.0  # and down to these, its sigma still grows as its error does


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
    eyes_usable: bool  # false only if they are shut, covered or turned away
    eye_pixels: float
    closure: float = 0.0  # the probability that the eyes are shut or covered
    eye_share: float = 1.0  # of `direction` that was read from the eyes; the rest is the head's
    former_track: int = 0  # that it had until it was recognised
    is_fresh: bool = False  # whether its image is known not to be a frozen camera's

    @property
    def eyes_are_read(self) -> bool:
        return self.eyes_usable and self.eye_share >= MOSTLY_EYES


def head_angles(face: Face, head: Pose) -> Angles:
    """Yaw and pitch from the line to the camera, and the clockwise roll that is left in the level strip."""
    turn = face.strip_view.rotation.T @ head.rotation
    return np.array([*angles_from_direction(turn @ average_face().ahead), math.atan2(turn[1, 1], turn[0, 1])])


def _widening(face: Face, said: Predictions) -> float:
    """What the network's sigma leaves out: a tiny face, doubtful landmarks, ruinous compression, and heavy blur."""
    # The network is not trained to read eyes that it calls unusable. In a small face, the size alone raises those odds.
    blur = float(said.unusable) / (1.001 - float(said.unusable)) * resolution(face.eye_pixels)
    factors = READABLE / face.eye_pixels, 2 - face.score / SURE, face.blockiness / BLOCKY, blur
    return math.prod(max(float(factor), 1) for factor in factors)


def _eye_share(sigma: Angles, widening: float) -> float:
    """The weight of the network's reading against the head's direction, by their precisions.

    The network is given the head's angles, and has weighed them against the noise that it knows of. So only the
    variance beyond its own sigma counts here, and ordinary eyes keep all the weight.
    """
    unforeseen = float(sigma @ sigma) / 2 * (widening**2 - 1)
    return HEAD_ONLY_SIGMA**2 / (HEAD_ONLY_SIGMA**2 + unforeseen)


def _patches(crop: Crop, faces: Sequence[Face], centres: Sequence[Pixels]) -> Image:
    return np.array([crop.cut(face.strip, at, face.strip_scale) for face, at in zip(faces, centres, strict=True)])


def _read(model: GazeModel, faces: Sequence[Face], heads: Angles) -> tuple[Predictions, Numbers]:
    """The gaze network's answers, and the closures. A face in profile covers its own eyes."""
    centres = [face.eye_centres for face in faces]
    said = model.predict(_patches(model.crop, faces, centres), heads, np.array([face.eye_places for face in faces]))
    closure = closures(_patches(CROP, faces, centres), np.array([face.eye_pixels for face in faces]), said.unusable)
    return said, np.where(np.abs(heads[:, 0]) < PROFILE, closure, 1.0)


def _sighting(
    seen: CameraFaces, camera: Pose, face: Face, head: Pose, turn: Angles, said: Predictions, closure: float
) -> Sighting:
    """`turn` holds the head's angles, and `said` is the network's answer for this one face."""
    usable, widening = closure < HIDDEN, _widening(face, said)
    share = _eye_share(said.sigma, widening) if usable else 0.0
    in_strip = direction_from_angles(share * said.angles + (1 - share) * turn[:2])
    shape = average_face()
    return Sighting(
        camera=seen.camera,
        track=face.id,
        viewpoint=camera.position,
        head=camera @ head,
        anchor=camera.apply(head.apply(shape.weights @ shape.points)),
        size=float(said.size),
        direction=camera.rotation @ face.strip_view.rotation @ in_strip,
        sigma=np.minimum(widening * said.sigma, HEAD_ONLY_SIGMA) if usable else np.full(2, HEAD_ONLY_SIGMA),
        eyes_usable=usable,
        eye_pixels=face.eye_pixels,
        closure=closure,
        eye_share=share,
        former_track=face.former_id,
        is_fresh=seen.is_fresh,
    )


def sight_faces(model: GazeModel, views: Sequence[CameraHeads], cameras: Mapping[Camera, Pose]) -> list[Sighting]:
    """All faces go through each network as one batch."""
    seen = [(view.seen, *pair) for view in views for pair in zip(view.seen.faces, view.heads, strict=True)]
    if not seen:
        return []
    turns = np.array([head_angles(face, head) for _, face, head in seen])
    batch, closure = _read(model, [face for _, face, _ in seen], turns)
    return [
        _sighting(view, cameras[view.camera], face, head, turn, Predictions(*said), hidden)
        for (view, face, head), turn, hidden, *said in zip(seen, turns, closure.tolist(), *batch, strict=True)
    ]
