"""A face laid flat: its picture resampled so that each landmark lies where the average face has it."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.spatial import Delaunay

from nico_gaze.geometry.arrays import Image, Numbers, Vector, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import fit_similarity
from nico_gaze.geometry.view import View, sample_at
from nico_gaze.perception.faces.face import Face
from nico_gaze.perception.faces.landmarks import view_of_landmarks
from nico_gaze.perception.faces.shape import average_face

ROWS, COLUMNS = 40, 32
SPACING = 0.0046  # metres between two pixels
TOP = 0.087  # metres above the eyes
SIDE = 80  # pixels of the view that it is resampled from
REACH = 2.6  # from between the eyes to beyond the chin and the hairline, in distances between the pupils
MOST_TURN = np.radians(55)  # from the camera; further round, the mesh guesses much of the face
# The mesh ends on the forehead. Copies of its top landmarks, moved up and back, take in the hairline.
FOREHEAD = [127, 162, 21, 54, 103, 67, 109, 10, 338, 297, 332, 284, 251, 389, 356]
TO_HAIR = np.array([-0.018, 0, 0.03])  # metres, in the head's frame


@dataclass(frozen=True, repr=False)
class FlatFace:
    picture: Image  # grey
    to_camera: Vector  # in the head's frame


@cache
def places() -> Numbers:
    """Where each pixel lies on the face, across and up from between the eyes: (2, rows, columns)."""
    across, up = (np.arange(COLUMNS) - (COLUMNS - 1) / 2) * SPACING, TOP - np.arange(ROWS) * SPACING
    return np.array(np.meshgrid(across, up), np.float32)


def _with_hair(points: Vectors, to_hair: Vector) -> Vectors:
    return np.vstack([points, points[FOREHEAD] + to_hair])


@cache
def _triangles() -> tuple[Numbers, Numbers, Numbers]:
    """For each pixel: three landmarks, their weights, and whether it lies on the face."""
    points = _with_hair(average_face().points, TO_HAIR)
    mesh = Delaunay(points[:, 1:])
    grid = places().transpose(1, 2, 0)
    triangles = mesh.find_simplex(grid)
    is_on_face = triangles >= 0
    to_weights = mesh.transform[triangles]
    two = np.einsum("rcij,rcj->rci", to_weights[..., :2, :], grid - to_weights[..., 2, :])
    weights = np.dstack([two, 1 - two.sum(2)]) * is_on_face[..., None]
    return mesh.simplices[triangles], weights.astype(np.float32), is_on_face


def _at_each_pixel(values: Numbers) -> Numbers:
    """From one value for each landmark."""
    corners, weights, _ = _triangles()
    return np.einsum("rck,rck->rc", weights, values.astype(np.float32)[corners])


@cache
def normals() -> Numbers:
    """Of the average face at each pixel, in the head's frame. They are zero beside the face."""
    is_on_face = _triangles()[2].astype(np.float32)
    depth = _at_each_pixel(_with_hair(average_face().points, TO_HAIR)[:, 0])
    depth = cv2.GaussianBlur(depth, (0, 0), 0.6) / (cv2.GaussianBlur(is_on_face, (0, 0), 0.6) + 1e-6)
    downward, leftward = np.gradient(depth, SPACING)
    return unit(np.dstack([np.ones_like(depth), -leftward, downward])) * is_on_face[..., None]


def to_camera(points: Vectors) -> Vector:
    """In the head's frame."""
    shape = average_face()
    rotation, _, place = fit_similarity(shape.points, points, shape.weights)
    return -unit(place) @ rotation


def lay_flat(image: Image, lens: Lens, points: Vectors, corner: tuple[int, int] = (0, 0)) -> FlatFace:
    """`corner` is where `image` begins in the camera's, if it is a part of that."""
    shape, aimed = average_face(), view_of_landmarks(points)
    rotation, scale, _ = fit_similarity(shape.points, points, shape.weights)
    view = View(aimed.rotation, aimed.focal * SIDE / aimed.size[0], (SIDE, SIDE))
    pixels = view.pixels(_with_hair(points, scale * rotation @ TO_HAIR))
    source = np.dstack([_at_each_pixel(pixels[:, 0]), _at_each_pixel(pixels[:, 1])])
    grey = cv2.cvtColor(view.sampler(lens)(image, (-corner[0], -corner[1])), cv2.COLOR_BGR2GRAY)
    return FlatFace(sample_at(grey, source), to_camera(points))


class Cutout:
    """A copy of the pixels around one face, so that it can be laid flat after its image has gone."""

    def __init__(self, face: Face, image: Image, lens: Lens) -> None:
        centre, reach = np.nan_to_num(face.eye_places).mean(0) * lens.size, REACH * face.eye_pixels
        (left, top), (right, bottom) = np.maximum([centre - reach, centre + reach + 1], 0).astype(int).tolist()
        self._pixels, self._corner = image[top:bottom, left:right].copy(), (left, top)
        self._lens, self._points = lens, face.points

    def flat(self) -> FlatFace:
        return lay_flat(self._pixels, self._lens, self._points, self._corner)
