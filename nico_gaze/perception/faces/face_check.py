"""Whether the mesh has settled on a face. It and the detector can both be sure of an orange letter."""

from functools import cache

import numpy as np
import onnxruntime
from scipy.special import logit

from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.fit import Fit
from nico_gaze.perception.faces.shape import WEIGHTS_FOLDER

SHIPPED = WEIGHTS_FOLDER / "faces" / "face_check.onnx"  # in a folder of its own, because it is no gaze model
SIDE = 40  # pixels
# The mesh's own log odds count from here on. Below, they say nothing: it doubts masks, and is sure of letters.
MESH_SURE, MESH_WEIGHT = 6.0, 0.5


@cache
def _network() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(SHIPPED.read_bytes(), options, ["CPUExecutionProvider"])


def face_evidence(image: Image, lens: Lens, fit: Fit) -> float:
    """The log likelihood ratio of a face against lettering or another pattern."""
    view = View(fit.view.rotation, fit.view.focal * SIDE / fit.view.size[0], (SIDE, SIDE))
    picture = view.sample_smoothly(image, lens).astype(np.float32)
    ours = _network().run(None, {"pictures": picture[None]})[0].item()
    return ours + MESH_WEIGHT * max(float(logit(min(fit.score, 1 - 1e-12))) - MESH_SURE, 0)
