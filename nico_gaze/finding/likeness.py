"""An object's small picture, by which it is found again in a fraction of a millisecond."""

import math
from dataclasses import replace

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.finding.table_views import upright_view
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.scene.placing import Outline

RADIUS = 8  # pixels
AROUND, WINDOW = 1.5, 3.0  # times the object's width: its surroundings, and where it is looked for
SCALES = (1.0, 0.9, 1.11)
# Differences, over that between the object and its surroundings.
UNCHANGED, FOUND, EMPTY = 0.25, 0.5, 0.3
LEAST_CONTRAST = 25.0  # grey levels
SAME_SURFACE = 22.0


def _rms(differences: Numbers) -> float:
    return math.sqrt(float(np.square(differences).sum(-1).mean()))


def _peak(before: float, at: float, after: float) -> float:
    return (before - after) / (2 * (before + after - 2 * at) + 1e-6)


class Likeness:
    def __init__(self, outline: Outline, shot: Shot, camera: Pose) -> None:
        aspect = math.sqrt(min(max(outline.half_width / outline.half_height, 0.2), 5))
        self._halves = RADIUS * np.array([aspect, 1 / aspect])
        self.outline = outline
        picture = self._picture(outline, shot, camera, AROUND)[1]
        rows, columns = (np.arange(extent) - (extent - 1) / 2 for extent in picture.shape[:2])
        reach = np.hypot(columns / self._halves[0], rows[:, None] / self._halves[1])
        self._inside, self._ring = reach < 1, reach > 1.35
        self._box = np.ix_(self._inside.any(1), self._inside.any(0))
        self._template, self._mask = picture[self._box], self._inside[self._box].astype(np.float32)
        self._surroundings = picture[self._ring]
        self._at_rest = picture[self._inside]
        self._window = self._picture(outline, shot, camera, WINDOW)[1]
        self.colour = np.median(picture[reach < 0.7], 0)
        self.contrast = max(_rms(self._at_rest - np.median(self._surroundings, 0)), LEAST_CONTRAST)

    def rest_at(self, outline: Outline, shot: Shot, camera: Pose) -> None:
        picture = self._picture(outline, shot, camera, AROUND)[1]
        self.outline, self._at_rest, self._surroundings = outline, picture[self._inside], picture[self._ring]
        self._window = self._picture(outline, shot, camera, WINDOW)[1]

    def was_there(self, last: Outline, match: Outline, shot: Shot, camera: Pose) -> bool:
        """Whether the match already lay beside the object when that was last seen, and so is another thing."""
        if math.dist(match.direction, last.direction) < last.radius:
            return False
        view, window = self._picture(last, shot, camera, WINDOW)
        pixel, size = view.pixels(match.direction @ camera.rotation).tolist(), self._inside.shape[::-1]
        change = cv2.getRectSubPix(window - self._window, size, pixel)
        return _rms(change[self._inside]) < UNCHANGED * self.contrast

    def is_unchanged(self, outline: Outline, shot: Shot, camera: Pose) -> bool:
        picture = self._picture(outline, shot, camera, AROUND)[1]
        return _rms(picture[self._inside] - self._at_rest) < UNCHANGED * self.contrast

    def is_empty(self, outline: Outline, shot: Shot, camera: Pose) -> bool:
        """Whether its place looks as its surroundings did, and they still do. If not, something may be hiding it."""
        picture = self._picture(outline, shot, camera, AROUND)[1]
        if np.median(np.linalg.norm(picture[self._ring] - self._surroundings, axis=1)) > SAME_SURFACE:
            return False
        nearest = np.linalg.norm(picture[self._inside][::3, None] - self._surroundings[::3], axis=2).min(1)
        return float(np.quantile(nearest, 0.8)) < min(EMPTY * self.contrast, SAME_SURFACE)

    def find_near(self, guess: Outline, shot: Shot, camera: Pose) -> Outline | None:
        best = None
        for scale in SCALES:
            scaled = replace(guess, half_width=guess.half_width * scale, half_height=guess.half_height * scale)
            view, window = self._picture(scaled, shot, camera, WINDOW)
            misfit, pixel = self._match(window)
            if best is None or misfit < best[1]:
                best = replace(scaled, direction=unit(camera.rotation @ view.rays(pixel))), misfit
            if misfit > 1.5:
                break
        return best[0] if best and best[1] < 1 else None

    def _match(self, window: Image) -> tuple[float, Numbers]:
        """A smaller picture fits a plain object as well as the right one does, so its edge must stand out too."""
        errors = cv2.matchTemplate(window, self._template, cv2.TM_SQDIFF, mask=cv2.merge([self._mask] * 3))
        least, _, (x, y), _ = cv2.minMaxLoc(errors)
        pixel = np.array([x, y]) + (np.array(self._mask.shape[::-1]) - 1) / 2
        if 0 < x < errors.shape[1] - 1 and 0 < y < errors.shape[0] - 1:
            pixel += _peak(*errors[y, x - 1 : x + 2]), _peak(*errors[y - 1 : y + 2, x])
        around = cv2.getRectSubPix(window, self._ring.shape[::-1], pixel.tolist())[self._ring]
        standing_out = np.median(np.linalg.norm(around - self.colour, axis=1)) / self.contrast
        difference = math.sqrt(max(least, 0) / self._mask.sum()) / self.contrast
        return difference / FOUND + 2 * max(0.5 - float(standing_out), 0), pixel

    def _picture(self, outline: Outline, shot: Shot, camera: Pose, widths: float) -> tuple[View, Image]:
        columns, rows = (2 * np.ceil(self._halves * widths).astype(int)).tolist()
        view = upright_view(camera, outline.direction, RADIUS / outline.radius, (columns, rows))
        return view, view.sample_smoothly(shot.image, shot.lens).astype(np.float32)
