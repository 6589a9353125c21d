"""The mesh's landmarks as points in the camera's frame, and the views that they aim."""

import numpy as np

from nico_gaze.geometry.arrays import Image, RotationMatrix, Vector, Vectors
from nico_gaze.geometry.directions import cross, optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.models import INPUT_SIZE, Detection, FaceMesh

# Each eye's outline, from its outer corner along the lower lid. The image-left eye comes first.
EYE_OUTLINES = np.array([
    [33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246],
    [263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466],
])  # fmt: skip
EYE_CORNERS = EYE_OUTLINES[:, [0, 8]]
MARGIN = 1.5  # the mesh was trained on views this many faces wide
PORTRAIT_SIDE = 224


def level_frame(forward: Vector, eyes: Vectors) -> RotationMatrix:
    """An optical frame along `forward` in which the two eyes are level."""
    return optical_frame(forward, cross(forward, eyes[1] - eyes[0]))


def eye_points(points: Vectors) -> Vectors:
    """The middle of each eye's corners."""
    corners = points[EYE_CORNERS]
    return (corners[:, 0] + corners[:, 1]) / 2


def view_of_detection(tile: View, detection: Detection) -> View:
    # A tile stretches faces toward its edge, so measure the box as an angle.
    centre = tile.rays(detection.centre)
    width = detection.side / tile.focal / float(centre @ centre) ** 0.75
    return View(level_frame(centre, tile.rays(detection.eyes)), INPUT_SIZE / (MARGIN * width), (INPUT_SIZE,) * 2)


def view_of_landmarks(points: Vectors) -> View:
    eyes = eye_points(points)
    rough = View(level_frame(eyes[0] + eyes[1], eyes), 1.0, (1, 1))
    flat = np.ascontiguousarray(rough.pixels(points).T)
    low, high = flat.min(1), flat.max(1)
    focal = INPUT_SIZE / (MARGIN * float((high - low).max()))
    return View(level_frame(rough.rays((low + high) / 2), eyes), focal, (INPUT_SIZE,) * 2)


def portrait_view(points: Vectors) -> View:
    """The face with a fifth of its width to spare on each side, upright as the camera is."""
    aimed = view_of_landmarks(points)
    focal = aimed.focal * PORTRAIT_SIDE / INPUT_SIZE * MARGIN / 1.4
    return View(optical_frame(aimed.rotation[:, 2]), focal, (PORTRAIT_SIDE,) * 2)


def locate_landmarks(mesh: FaceMesh, image: Image, lens: Lens, view: View) -> tuple[Vectors, float]:
    """The face's points in the camera's frame, scaled to lie about 1 away, and the mesh's score."""
    landmarks, score = mesh.locate(view.sample(image, lens))
    return view.rays(landmarks[:, :2]) * (1 + landmarks[:, 2:] / view.focal), score
