"""Google's palm detector and hand landmarks, run on square BGR views."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.perception import model_files
from nico_gaze.perception.detections import distinct_boxes
from nico_gaze.perception.tflite import ImageModel

TILE_SIZE, VIEW_SIZE = 192, 224  # of the detector's input, and of the landmarks'
ANCHOR_LAYERS = ((8, 2), (16, 6))  # the stride, and the anchors in each cell


@dataclass(frozen=True)
class Palm:
    score: float
    centre: Pixels
    side: float
    wrist: Pixels
    knuckle: Pixels  # the middle finger's


def _anchors(stride: int, in_each_cell: int) -> Pixels:
    cells = (np.arange(TILE_SIZE // stride) + 0.5) * stride - 0.5
    centres = np.stack(np.meshgrid(cells, cells), -1).reshape(-1, 2)
    return centres.repeat(in_each_cell, 0)


class PalmDetector:
    MIN_SCORE = 0.3  # lenient, because the landmarks check each detection

    def __init__(self, folder: Path) -> None:
        self._model = ImageModel(folder / model_files.PALM_DETECTOR, darkest=0)
        self._anchors = np.vstack([_anchors(*layer) for layer in ANCHOR_LAYERS])

    def detect(self, bgr: Image) -> list[Palm]:
        """The palms in the view, the surest first."""
        boxes, logits = (output[0] for output in self._model(bgr))
        found = distinct_boxes(boxes, logits[:, 0], self._anchors, self.MIN_SCORE)
        return [Palm(box.score, box.centre, box.side, box.keypoints[0], box.keypoints[2]) for box in found]


class HandLandmarks:
    def __init__(self, folder: Path) -> None:
        self._model = ImageModel(folder / model_files.HAND_LANDMARKS, darkest=0)

    def locate(self, bgr: Image) -> tuple[Numbers, float]:
        """The joints as (column, row, depth in pixels), and how sure it is that this is a hand."""
        landmarks, score, _, _ = self._model(bgr)
        return landmarks.reshape(-1, 3) - np.array([0.5, 0.5, 0]), float(score.item())
