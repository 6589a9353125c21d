"""Whether the eyes are shut or covered, from a small network that serves beside every gaze model."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from scipy.special import expit, logit

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.perception.faces.shape import WEIGHTS_FOLDER
from nico_gaze.perception.gaze.eye_patches import Crop

CROP = Crop(40, 32, colour=False, metres_wide=0.044)
SHIPPED = WEIGHTS_FOLDER / "closure" / "closure.onnx"  # in a folder of its own, because it is no gaze model
PEOPLE_KEY = "people"

HIDDEN = 0.5  # the closure from which eyes are not read
SHUT_PRIOR, COVERED_PRIOR = -0.8, -1.5  # log odds; at a table, both are rarer than in training
RESOLVED = 60.0  # pixels between the pupils; with fewer, the slit under a lowered lid fades and the eye looks shut


class ClosureModel:
    def __init__(self, path: Path = SHIPPED) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        self.trained_on = frozenset(self._session.get_modelmeta().custom_metadata_map[PEOPLE_KEY].splitlines())

    def logits(self, eyes: Image) -> Numbers:
        """For each of `CROP`'s pictures, the log odds that both eyes are shut, and that both are covered."""
        return self._session.run(None, {"eyes": eyes.astype(np.float32)})[0]


@cache
def shipped_closure_model() -> ClosureModel:
    return ClosureModel()


def resolution(eye_pixels: Numbers | float) -> Numbers:
    """The number of pixels on an eye, over the number that shows its slit; at most 1."""
    return np.minimum(eye_pixels / RESOLVED, 1) ** 2


def closures(eyes: Image, eye_pixels: Numbers, unusable: Numbers) -> Numbers:
    """For each of `CROP`'s pictures, the probability that both eyes are shut or covered.

    The gaze network's `unusable` is a second opinion on the lids: it sees finer detail, but takes blur for shut eyes.
    A network that has no such output gives 0.
    """
    shut, covered = shipped_closure_model().logits(eyes).T
    second_opinion = np.where(unusable > 0, logit(unusable.clip(1e-4, 1 - 1e-4)), shut)
    shut = (shut + second_opinion) / 2 + SHUT_PRIOR
    shut += np.log(resolution(eye_pixels))
    return 1 - expit(-shut) * expit(-covered - COVERED_PRIOR)
