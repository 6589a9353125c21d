"""What the face stage hands on: each face's landmarks, and a strip across its eyes."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Image, Pixels, Vectors
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.view import Sampler, View
from nico_gaze.perception.faces.fit import Fit
from nico_gaze.perception.faces.landmarks import EYE_OUTLINES, eye_points, level_frame, portrait_view
from nico_gaze.perception.faces.shape import EYE_DISTANCE, average_face
from nico_gaze.perception.gaze.eye_patches import Strip, outline_centres

BLOCK = 8  # pixels


@dataclass(frozen=True)
class Face:
    id: int  # within one camera
    score: float  # how sure the back end is of its landmarks
    points: Vectors  # (468, 3) in the camera's optical frame, up to scale
    strip: Image  # BGR picture across the eyes
    strip_view: View
    strip_scale: float  # its pixels a metre, for a face of average size
    eye_pixels: float  # between the pupils in the raw image, if the face were frontal
    eye_places: Pixels  # of both eyes in the raw image, as fractions of its size
    blockiness: float = 1.0  # how much stronger the edges of JPEG's blocks are than others, around the eyes
    portrait: Image | None = None  # through `portrait_view`, for a head pose back end that reads pictures
    former_id: int = 0  # that it had until it was recognised as somebody who was here before

    @property
    def eye_outlines(self) -> Pixels:
        """In the strip."""
        return self.strip_view.pixels(self.points[EYE_OUTLINES])

    @property
    def eye_centres(self) -> Pixels:
        return outline_centres(self.eye_outlines)


@dataclass(frozen=True)
class CameraFaces:
    """What one camera saw in one image."""

    camera: Camera
    stamp: float
    frame_id: str
    lens_trust: Trust
    faces: tuple[Face, ...]
    is_fresh: bool = False  # as its shot


def _blockiness(image: Image, eyes: Pixels) -> float:
    column, row = (int(value) // BLOCK * BLOCK for value in np.nan_to_num(eyes).mean(0).tolist())
    patch = image[max(row - 2 * BLOCK, 0) : row + 3 * BLOCK + 1, max(column - 5 * BLOCK, 0) : column + 5 * BLOCK, 1]
    if len(patch) <= BLOCK or not patch.size:
        return 1.0
    steps = cv2.absdiff(patch[1:], patch[:-1]).mean(1)
    on_edges = steps[BLOCK - 1 :: BLOCK]
    return float((on_edges.mean() + 1) / ((steps.sum() - on_edges.sum()) / (len(steps) - len(on_edges)) + 1))


def describe_face(id: int, fit: Fit, shot: Shot, strip: Strip, portrait: bool) -> tuple[Face, Sampler]:
    """The face, and what cuts the same strip from a later image."""
    image, lens = shot.image, shot.lens
    eyes, shape = eye_points(fit.points), average_face()
    middle = (eyes[0] + eyes[1]) / 2
    distance = math.hypot(*middle) * shape.size / shape.spread(fit.points)
    view = View(level_frame(middle, eyes), strip.pixels_a_metre * distance, strip.size)
    sampler, eyes_in_image = view.sampler(lens), lens.project(eyes)
    face = Face(
        id,
        fit.score,
        fit.points.astype(np.float32),
        sampler(image),
        view,
        strip.pixels_a_metre,
        eye_pixels=lens.focal[0] * EYE_DISTANCE / distance,
        eye_places=eyes_in_image / lens.size,
        blockiness=_blockiness(image, eyes_in_image),
        portrait=portrait_view(fit.points).sample_smoothly(image, lens) if portrait else None,
    )
    return face, sampler
