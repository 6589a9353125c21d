"""Faces from the `retina-face` package, which searches every whole frame as the NICO paper does."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image, Vectors
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.fit import Fit
from nico_gaze.perception.faces.landmarks import EYE_OUTLINES, view_of_landmarks
from nico_gaze.perception.faces.shape import average_face
from nico_gaze.perception.gaze.eye_patches import outline_centres

SEARCH_WIDTH = 1280  # pixels, as in the paper's code
# The package names the person's sides, so `right` is image left.
LANDMARKS = ("right_eye", "left_eye", "nose", "mouth_right", "mouth_left")
NOSE_AND_MOUTH = [1, 61, 291]  # the same points in the mesh


def _posed_face(rays: Vectors) -> Vectors:
    """The average face, posed to match five landmarks, with its eyes moved exactly onto theirs."""
    shape, aim = average_face().points, optical_frame(rays.mean(0))
    model = np.vstack([outline_centres(shape[EYE_OUTLINES]), shape[NOSE_AND_MOUTH]])
    seen = rays @ aim
    _, turn, shift = cv2.solvePnP(model, seen[:, :2] / seen[:, 2:], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
    points = (shape @ cv2.Rodrigues(turn)[0].T + shift.ravel()) @ aim.T
    eyes = outline_centres(points[EYE_OUTLINES])
    points[EYE_OUTLINES] += (rays[:2] * np.linalg.norm(eyes, axis=1, keepdims=True) - eyes)[:, None]
    return points / np.linalg.norm(shift)


class RetinaFaceFinder:
    follows = False

    def __init__(self, weights: Path | None, device: str) -> None:
        # Of the package's three engines, this one needs nothing that we lack and can use CUDA.
        os.environ["DEEPFACE_BACKEND_ENGINE"] = "onnx"
        with warnings.catch_warnings():  # importing it would silence all warnings for good
            from retinaface import RetinaFace
            from retinaface.commons.weight_utils import download_weights_if_necessary
            from retinaface.model import retinaface_onnx_model as engine
        provider = f"{device.upper()}ExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise GazeError("RetinaFace on CUDA needs onnxruntime-gpu in place of onnxruntime")
        how = f"download {engine.WEIGHTS_URLS[0]} and name it as the face weights"
        try:
            with redirect_stdout(sys.stderr):  # results may be going to the terminal
                weights = weights or Path(download_weights_if_necessary("retinaface.onnx", engine.WEIGHTS_URLS))
        except ValueError as error:
            raise GazeError(f"retinaface.onnx: download failed; {how}") from error
        self._detect = RetinaFace.detect_faces
        try:
            self._model = engine.RetinaFace(onnxruntime.InferenceSession(weights.read_bytes(), providers=[provider]))
            self._detect(np.zeros((64, 64, 3), np.uint8), model=self._model, allow_upscaling=False)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise GazeError(f"{weights}: missing, or not RetinaFace in ONNX; {how}") from error

    def follow(self, image: Image, lens: Lens, view: View, is_aimed: bool) -> None:
        return None

    def detector_score(self, image: Image, lens: Lens, fit: Fit) -> float:
        return fit.score

    def search(
        self, image: Image, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        scale = min(SEARCH_WIDTH / image.shape[1], 1)
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for face in self._detect(small, model=self._model, allow_upscaling=False).values():
            pixels = (np.array([face["landmarks"][name] for name in LANDMARKS], float) + 0.5) / scale - 0.5
            rays = lens.unproject(pixels)
            if lens.sees(rays[:2]).all() and np.isfinite(rays).all() and np.ptp(pixels, axis=0).min() > 1:
                points = _posed_face(rays)
                yield Fit(points, view_of_landmarks(points), float(face["score"]))
