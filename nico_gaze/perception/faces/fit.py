"""Settling the mesh on one face, and deciding whether it is a face at all."""

import math
from dataclasses import dataclass

from nico_gaze.geometry.arrays import Image, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.landmarks import (
    MARGIN,
    eye_points,
    locate_landmarks,
    view_of_detection,
    view_of_landmarks,
)
from nico_gaze.perception.faces.models import INPUT_SIZE, Detection, FaceDetector, FaceMesh

# The mesh doubts masks, profiles and bowed heads even where its landmarks are good, so between
# these two scores the detector decides.
HOPELESS, SURE = 0.002, 0.5
CONFIRMED = 0.5
SURROUNDINGS = 3  # how many times wider than the mesh the detector looks
SAME_FACE = 1.5  # the largest `change` between two sightings of one face


@dataclass(frozen=True)
class Fit:
    points: Vectors
    view: View  # aimed at the points, for the next frame
    score: float


def offset(a: View, b: View) -> float:
    """How far apart two face views aim, in widths of the smaller face."""
    return math.dist(a.rotation[:, 2], b.rotation[:, 2]) * max(a.focal, b.focal) * MARGIN / INPUT_SIZE


def overlap(a: View, b: View) -> bool:
    """Whether two views are on one face: the same, or a part of it that was taken for a smaller face."""
    smaller_over_larger = min(a.focal, b.focal) / max(a.focal, b.focal)
    return offset(a, b) < 0.5 or offset(a, b) * smaller_over_larger < 0.4


def change(a: View, b: View) -> float:
    return offset(a, b) + abs(math.log(a.focal / b.focal))


@dataclass(frozen=True)
class FaceFitter:
    mesh: FaceMesh
    detector: FaceDetector

    def fit(
        self, image: Image, lens: Lens, view: View, passes: int, tolerance: float, confirms: bool = True
    ) -> Fit | None:
        """The mesh runs again while its view turns out to have been badly aimed."""
        for _ in range(passes):
            points, score = locate_landmarks(self.mesh, image, lens, view)
            if score < HOPELESS:
                return None
            aimed, view = view, view_of_landmarks(points)
            if change(aimed, view) < tolerance:
                break
        if lens.sees(eye_points(points)).all() and (score >= SURE or (confirms and self._confirms(image, lens, view))):
            return Fit(points, view, score)
        return None

    def aim_again(self, image: Image, lens: Lens, view: View) -> View | None:
        """The detector's view of a face that has slipped out of `view`."""
        wider, faces = self._look_around(image, lens, view)
        guesses = (view_of_detection(wider, face) for face in faces)
        nearest = min(guesses, key=lambda guess: change(view, guess), default=None)
        return nearest if nearest and change(view, nearest) < SAME_FACE else None

    def detector_score(self, image: Image, lens: Lens, view: View) -> float:
        """0 unless it is fairly sure of a face around `view`."""
        return max((face.score for face in self._look_around(image, lens, view)[1]), default=0.0)

    def _confirms(self, image: Image, lens: Lens, view: View) -> bool:
        wider, faces = self._look_around(image, lens, view)
        side = INPUT_SIZE / MARGIN / SURROUNDINGS
        return any(math.dist(face.centre, wider.centre) < side / 3 and 0.6 < face.side / side < 1.7 for face in faces)

    def _look_around(self, image: Image, lens: Lens, view: View) -> tuple[View, list[Detection]]:
        """A wider view, and the faces in it that the detector is sure of."""
        wider = View(view.rotation, view.focal / SURROUNDINGS, view.size)
        return wider, [face for face in self.detector.detect(wider.sample(image, lens)) if face.score >= CONFIRMED]
