"""Runs one of Google's models on a square BGR view."""

import warnings
from pathlib import Path

import cv2
import numpy as np

from nico_gaze.files import silenced
from nico_gaze.geometry.arrays import Image, Numbers

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # it objects to Python 3.10, which Humble's users cannot change
    from ai_edge_litert.interpreter import Interpreter


class ImageModel:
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


def sigmoid(logit: float) -> float:
    return float(0.5 + 0.5 * np.tanh(logit / 2))
