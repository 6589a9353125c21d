"""One hand's joints in the camera's frame, and the views that they aim."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Image, Vectors
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.hands.depth import in_metres
from nico_gaze.perception.hands.joints import FINGERS, THUMB, WRIST
from nico_gaze.perception.hands.models import VIEW_SIZE, HandLandmarks, Palm
from nico_gaze.perception.hands.posture import index_is_out, is_open

# The model was trained on views that are this many times as wide, and shifted toward the fingers by this share.
AROUND_PALM, PALM_SHIFT = 2.6, 0.5
AROUND_STEADY_JOINTS = 2.0
AROUND_JOINTS = 1.6  # where the palm is foreshortened, and the fingers fill more of the picture
STEADY_JOINTS = [WRIST, THUMB[2], *(joint for finger in FINGERS for joint in finger[:2])]
SETTLED = 0.1  # of a view's width; after a larger step the joints are placed again
HOPELESS, PLAUSIBLE = 0.1, 0.6  # scores
OTHER_VIEWS = [(0.0, True), (0.5, True), (0.5, False), (-0.5, False)]  # radians of roll, and whether it is mirrored


@dataclass(frozen=True)
class HandFit:
    joints: Vectors  # in the camera's frame, at the distance at which the hand would be an average adult's
    score: float
    view: View  # aimed at it


def _view(rough: View, middle: Vectors, width: float) -> View:
    return View(optical_frame(rough.rays(middle), rough.rotation[:, 1]), VIEW_SIZE / width, (VIEW_SIZE, VIEW_SIZE))


def view_of_palm(tile: View, palm: Palm) -> View:
    # A tile stretches things toward its edge, so measure the box as an angle.
    centre = tile.rays(palm.centre)
    width = palm.side / tile.focal / float(centre @ centre) ** 0.75
    rough = View(optical_frame(centre, tile.rays(palm.wrist) - tile.rays(palm.knuckle)), 1.0, (1, 1))
    return _view(rough, np.array([0, -PALM_SHIFT * width]), AROUND_PALM * width)


def view_of_joints(joints: Vectors) -> View:
    """With the fingers up, as the model expects them."""
    rays = joints / np.linalg.norm(joints, axis=1, keepdims=True)
    rough = View(optical_frame(rays.mean(0), rays[WRIST] - rays[THUMB[-1] + 1 :].mean(0)), 1.0, (1, 1))
    flat = rough.pixels(rays)
    whole, steady = np.ptp(flat, axis=0).max(), np.ptp(flat[STEADY_JOINTS], axis=0).max()
    return _view(rough, (flat.min(0) + flat.max(0)) / 2, max(AROUND_JOINTS * whole, AROUND_STEADY_JOINTS * steady))


def step_between(a: View, b: View) -> float:
    """How far one is shifted, turned or zoomed from the other, in its width."""
    shift = math.dist(a.rotation[:, 2], b.rotation[:, 2]) * a.focal / VIEW_SIZE
    turn = math.dist(a.rotation[:, 1], b.rotation[:, 1])
    return max(shift, turn / 4, abs(math.log(a.focal / b.focal)) / 2)


def _fit_once(model: HandLandmarks, image: Image, lens: Lens, view: View) -> HandFit:
    landmarks, score = model.locate(view.sample(image, lens))
    joints = view.rays(landmarks[:, :2]) * (1 + landmarks[:, 2:] / view.focal)
    return HandFit(in_metres(joints), score, view_of_joints(joints))


def fit_hand(model: HandLandmarks, image: Image, lens: Lens, view: View, passes: int) -> HandFit:
    """Whether it is a hand at all is for the caller to judge, by the score."""
    fit = _fit_once(model, image, lens, view)
    if passes == 1 or fit.score < HOPELESS or step_between(view, fit.view) < SETTLED:
        return fit
    return fit_hand(model, image, lens, fit.view, passes - 1)


def with_index_found(model: HandLandmarks, image: Image, lens: Lens, fit: HandFit, attempts: Iterable[int]) -> HandFit:
    """The model often loses a finger that comes toward the lens, and seldom invents one. So other views get a say."""
    if is_open(fit.joints) or index_is_out(fit.joints) > 0.5:
        return fit
    for attempt in attempts:
        roll, is_mirrored = OTHER_VIEWS[attempt % len(OTHER_VIEWS)]
        rotation = fit.view.rotation * [-1 if is_mirrored else 1, 1, 1] @ Rotation.from_euler("z", roll).as_matrix()
        other = _fit_once(model, image, lens, replace(fit.view, rotation=rotation))
        if other.score >= PLAUSIBLE and index_is_out(other.joints) > 0.5:
            return other
    return fit
