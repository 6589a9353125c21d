"""Google's detector and mesh, run on square BGR views."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.perception import model_files
from nico_gaze.perception.detections import distinct_boxes
from nico_gaze.perception.tflite import ImageModel, sigmoid

INPUT_SIZE = 192  # of both models


@dataclass(frozen=True)
class Detection:
    score: float
    centre: Pixels
    side: float
    eyes: Pixels  # the image-left one first


class FaceDetector:
    MIN_SCORE = 0.4  # lenient, because the mesh checks each detection
    STRIDE = 4

    def __init__(self, folder: Path) -> None:
        self._model = ImageModel(folder / model_files.DETECTOR, darkest=-1)
        cells = (np.arange(INPUT_SIZE // self.STRIDE) + 0.5) * self.STRIDE - 0.5
        self._anchors = np.stack(np.meshgrid(cells, cells), -1).reshape(-1, 2)

    def detect(self, bgr: Image) -> list[Detection]:
        """The faces in the view, the surest first."""
        boxes, logits = (output[0] for output in self._model(bgr))
        found = distinct_boxes(boxes, logits[:, 0], self._anchors, self.MIN_SCORE)
        return [Detection(box.score, box.centre, box.side, box.keypoints[:2]) for box in found]


class FaceMesh:
    def __init__(self, folder: Path) -> None:
        self._model = ImageModel(folder / model_files.MESH, darkest=0)

    def locate(self, bgr: Image) -> tuple[Numbers, float]:
        """468 landmarks as (column, row, depth in pixels), and how sure it is that this is a face."""
        landmarks, logit = self._model(bgr)
        return landmarks.reshape(-1, 3) - np.array([0.5, 0.5, 0]), sigmoid(logit.item())
