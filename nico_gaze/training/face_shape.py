"""Learning the average face from rendered faces whose pose is known."""

from pathlib import Path

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Vectors
from nico_gaze.geometry.directions import direction_from_angles, unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import fit_similarity
from nico_gaze.geometry.view import View
from nico_gaze.media.sheets import label_files, read_sheet
from nico_gaze.perception.faces.landmarks import eye_points, locate_landmarks, view_of_detection, view_of_landmarks
from nico_gaze.perception.faces.models import FaceDetector, FaceMesh
from nico_gaze.perception.faces.shape import FaceShape

MAX_TURN = np.radians(35)  # further round, the mesh guesses the hidden side
FOREHEAD, CHIN = 10, 152


def landmarks_in_head_frames(folder: Path, models: Path) -> Vectors:
    detector, mesh = FaceDetector(models), FaceMesh(models)
    faces = []
    for picture, label in (pair for path in label_files(folder) for pair in read_sheet(path)):
        size, focal = len(picture), label["focal"]
        lens = Lens((size, size), (focal, focal), ((size - 1) / 2,) * 2)
        tile = View(np.eye(3), focal / 2, (192, 192))
        detections = detector.detect(tile.sample(picture, lens))
        if not detections or np.hypot(*label["head"]) > MAX_TURN:
            continue
        view = view_of_detection(tile, detections[0])
        for _ in range(3):
            points, score = locate_landmarks(mesh, picture, lens, view)
            view = view_of_landmarks(points)
        if score < 0.9:
            continue
        # The pictures are framed on the eyes' corners, at a known distance.
        points *= focal / label["pixels_a_metre"] / eye_points(points)[:, 2].mean()
        forward = direction_from_angles(label["head"])
        left = unit([-forward[2], 0, forward[0]])
        faces.append((points - label["origin"]) @ np.stack([forward, left, np.cross(forward, left)], 1))
    if len(faces) < 10:
        raise GazeError(f"{folder}: too few faces; fill it with `nico-gaze synthesize faces`")
    return np.array(faces)


def learn_face_shape(folder: Path, models: Path) -> FaceShape:
    faces = landmarks_in_head_frames(folder, models)
    mean = faces.mean(0)
    weights = np.full(len(mean), 1 / len(mean))
    for _ in range(3):
        fits = [fit_similarity(face, mean, weights) for face in faces]
        aligned = np.array(
            [scale * face @ turn.T + shift for face, (turn, scale, shift) in zip(faces, fits, strict=True)]
        )
        weights = 1 / (aligned.var(0).sum(1) + 0.002**2)
        weights /= weights.sum()
    # Zero pitch is a convention. Ours is the usual one: the line from chin to forehead is upright.
    up = unit((mean[FOREHEAD] - mean[CHIN]) * [1, 0, 1])
    axes = np.array([[up[2], 0, -up[0]], [0, 1, 0], up])
    return FaceShape(mean @ axes.T, weights, ahead=axes[:, 0])
