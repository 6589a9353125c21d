"""The gaze of each face that a camera sees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.directions import Array, angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.face_fit import SURE
from nico_gaze.perception.face_shape import average_face
from nico_gaze.perception.faces import Face
from nico_gaze.perception.gaze_model import GazeModel
from nico_gaze.perception.head_pose import CameraHeads

UNUSABLE = 0.8  # above a half, because eyes that look steeply down seem shut
HEAD_ONLY_SIGMA = 0.26  # radians between where a head and its eyes point
PROFILE = 1.15  # radians of head yaw beyond which the network has seen too few eyes
SMALL_FACE = 25.0  # pixels between the pupils; the network has seen no smaller


@dataclass(frozen=True)
class Sighting:
    """One face in one camera, in the frame of the results."""

    camera: str
    track: int
    viewpoint: Array  # the camera's position
    head: Pose
    anchor: Array  # a point of the face that both cameras can place well
    size: float  # of the face over the average one that `head` and `anchor` assume
    direction: Array
    sigma: Array  # in yaw and in pitch
    eyes_usable: bool
    eye_pixels: float


def head_angles(face: Face, head: Pose) -> Array:
    """Yaw and pitch from the line to the camera, and the clockwise roll that is left in the level strip."""
    turn = face.strip_view.rotation.T @ head.rotation
    return np.array([*angles_from_direction(turn @ average_face().ahead), math.atan2(turn[1, 1], turn[0, 1])])


def _widening(face: Face) -> float:
    """The network was not trained on tiny faces or doubtful landmarks, so its own sigma leaves them out."""
    return max(SMALL_FACE / face.eye_pixels, 1) * max(2 - face.score / SURE, 1)


def estimate_gaze(model: GazeModel, views: Sequence[CameraHeads], cameras: Mapping[str, Pose]) -> list[Sighting]:
    """All faces go through the network as one batch."""
    faces = [(view.seen.camera, *pair) for view in views for pair in zip(view.seen.faces, view.heads, strict=True)]
    if not faces:
        return []
    shape = average_face()
    eyes = np.array([model.crop.cut(face.strip, face.eye_centres, face.strip_scale) for _, face, _ in faces])
    heads = np.array([head_angles(face, head) for _, face, head in faces])
    angles, sigmas, unusable, sizes = model.predict(eyes, heads, np.array([face.eye_places for _, face, _ in faces]))
    sigmas = sigmas * [[_widening(face)] for _, face, _ in faces]
    usable = (unusable < UNUSABLE) & (sigmas.max(1) < HEAD_ONLY_SIGMA) & (np.abs(heads[:, 0]) < PROFILE)
    directions = direction_from_angles(np.where(usable[:, None], angles, heads[:, :2]))

    sightings = []
    for index, (name, face, head) in enumerate(faces):
        camera = cameras[name]
        sightings.append(
            Sighting(
                camera=name,
                track=face.id,
                viewpoint=camera.position,
                head=camera @ head,
                anchor=camera.apply(head.apply(shape.weights @ shape.points)),
                size=float(sizes[index]),
                direction=camera.rotation @ face.strip_view.rotation @ directions[index],
                sigma=sigmas[index] if usable[index] else np.full(2, HEAD_ONLY_SIGMA),
                eyes_usable=bool(usable[index]),
                eye_pixels=face.eye_pixels,
            )
        )
    return sightings
