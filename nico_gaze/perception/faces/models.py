"""Google's detector and mesh, run on square BGR views."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from nico_gaze.files import silenced
from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.perception.faces import model_files

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # it objects to Python 3.10, which Humble's users cannot change
    from ai_edge_litert.interpreter import Interpreter

INPUT_SIZE = 192  # of both models


class _Model:
    def __init__(self, path: Path, darkest: float) -> None:
        """The model takes RGB from `darkest` to 1."""
        self._interpreter = Interpreter(str(path), num_threads=1)
        with silenced(2):  # it announces its CPU back end
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._levels = np.linspace(darkest, 1, 256, dtype=np.float32)

    def __call__(self, bgr: Image) -> list[Numbers]:
        cv2.LUT(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), self._levels, self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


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
        self._model = _Model(folder / model_files.DETECTOR, darkest=-1)
        cells = (np.arange(INPUT_SIZE // self.STRIDE) + 0.5) * self.STRIDE - 0.5
        self._anchors = np.stack(np.meshgrid(cells, cells), -1).reshape(-1, 2)

    def detect(self, bgr: Image) -> list[Detection]:
        """The faces in the view, the surest first."""
        boxes, logits = (output[0] for output in self._model(bgr))
        likely = np.flatnonzero(logits[:, 0] > np.log(self.MIN_SCORE / (1 - self.MIN_SCORE)))
        found: list[Detection] = []
        for index in likely[np.argsort(-logits[likely, 0])]:
            box, anchor = boxes[index], self._anchors[index]
            centre, side = anchor + box[:2], float(box[2:4].max())
            if side > 1 and all(np.linalg.norm(centre - other.centre) > other.side / 2 for other in found):
                found.append(Detection(_sigmoid(logits[index, 0]), centre, side, anchor + box[4:8].reshape(2, 2)))
        return found


class FaceMesh:
    def __init__(self, folder: Path) -> None:
        self._model = _Model(folder / model_files.MESH, darkest=0)

    def locate(self, bgr: Image) -> tuple[Numbers, float]:
        """468 landmarks as (column, row, depth in pixels), and how sure it is that this is a face."""
        landmarks, logit = self._model(bgr)
        return landmarks.reshape(-1, 3) - np.array([0.5, 0.5, 0]), _sigmoid(logit.item())


def _sigmoid(logit: float) -> float:
    return float(0.5 + 0.5 * np.tanh(logit / 2))
