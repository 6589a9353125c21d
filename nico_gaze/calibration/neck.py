"""The neck's geometry and its joints' signs, from the left camera's poses over the table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board_pose import as_pose, as_vector
from nico_gaze.geometry.arrays import Angles, Matrix, Numbers
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.scene.neck import Neck
from nico_gaze.scene.workspace import NeckSection, Placement, placements

# The two labs' models differ only in ways that the base's and the camera's poses make up for.
NICO_NECK = NeckSection(
    positive_pitch="down",
    base=Placement.of(IDENTITY),
    pitch_origin=(0, 0, 0.105),
    cameras={Camera.LEFT: Placement(position=(0.1, 0.035, 0.09), orientation=(-0.5, 0.5, -0.5, 0.5))},
)
# Standard deviations, of a turn and then of a shift.
POSE_NOISE = np.repeat([math.radians(0.3), 0.003], 3)  # of one view, with its joints' play
BASE_SPREADS = np.array([0.03, 0.03, 3.0, 1.0, 1.0, 1.0])  # a robot stands upright, anywhere
CAMERA_SPREADS = np.repeat([0.07, 0.02], 3)  # from the drawing
AXIS_SPREAD = 0.005  # of the pitch axis, ahead of the yaw axis
MAX_RESIDUAL = 5  # standard deviations
SURE, HABIT = 8.0, 2.0  # log odds: that settle a sign, and that favour the expected one
USUAL_TURN = np.radians([25, 12])  # from the views, at which the accuracy is stated


@dataclass(frozen=True)
class NeckFit:
    neck: Neck  # with the left camera only
    used: list[int]  # the views that it agrees with
    knows_signs: tuple[bool, ...]  # whether the views show that of yaw, and that of pitch
    sigmas: tuple[float, float]  # of the camera's orientation and position, after a usual turn


def _left(neck: Neck, joints: Angles) -> Pose:
    return neck.camera_poses(joints)[Camera.LEFT]


def _moved(start: Neck, x: Numbers) -> Neck:
    camera = start.cameras[Camera.LEFT] @ as_pose(x[6:12])
    return replace(
        start, base=as_pose(x), cameras={Camera.LEFT: camera}, pitch_origin=start.pitch_origin + [x[12], 0, 0]
    )


def _fit(start: Neck, poses: Sequence[Pose], joints: Sequence[Angles]) -> tuple[float, Numbers, Numbers, Matrix]:
    """The cost, the unknowns, each view's worst residual, and the unknowns' covariance."""
    spreads = np.concatenate([BASE_SPREADS, CAMERA_SPREADS, [AXIS_SPREAD]])

    def residuals(x: Numbers) -> Numbers:
        neck = _moved(start, x)
        misses = [pose.inverse() @ _left(neck, at) for pose, at in zip(poses, joints, strict=True)]
        turns = Rotation.from_matrix([miss.rotation for miss in misses]).as_rotvec()
        return np.append(np.hstack([turns, [miss.position for miss in misses]]) / POSE_NOISE, x / spreads)

    found = least_squares(residuals, np.zeros(13), x_scale=np.minimum(spreads, 0.1), ftol=1e-4, max_nfev=15)
    worst = np.abs(found.fun[:-13].reshape(-1, 6)).max(1)
    excess = max(float(np.mean(found.fun**2)), 1)  # a neck with more play than was expected
    return found.cost, found.x, worst, excess * np.linalg.inv(found.jac.T @ found.jac)


def _sigmas(start: Neck, x: Numbers, covariance: Matrix, joints: Angles) -> tuple[float, float]:
    back = _left(_moved(start, x), joints).inverse()
    steps = np.linalg.cholesky(covariance).T
    changes = np.array([as_vector(back @ _left(_moved(start, x + step), joints)) for step in steps])
    deviations = np.linalg.norm(changes, axis=0)
    return float(deviations[:3].max()), float(deviations[3:].max())


def fit_neck(poses: Sequence[Pose], joints: Sequence[Angles], expected: Neck) -> NeckFit:
    """Whatever the views leave open stays as in `expected`, so one view is enough to place a known neck."""
    starts = [replace(expected, signs=signs) for signs in product((1, -1), (1, -1))]
    used, fewest = list(range(len(poses))), max(0.7 * len(poses), min(len(poses), 4))
    while True:
        fits = [_fit(start, [poses[n] for n in used], [joints[n] for n in used]) for start in starts]
        flips = [np.not_equal(start.signs, expected.signs).sum() for start in starts]
        best = int(np.argmin([fit[0] + HABIT * count for fit, count in zip(fits, flips, strict=True)]))
        cost, x, worst, covariance = fits[best]
        if worst.max() < MAX_RESIDUAL:
            break
        del used[worst.argmax()]
        if len(used) < fewest:
            raise GazeError(
                "the joints do not explain how the camera turned; leave the pattern where it lies, let the neck settle "
                "before each view, and check that yaw and pitch are not swapped"
            )
    start, middle = starts[best], np.mean([joints[n] for n in used], 0)
    knows_signs = tuple(
        all(fit[0] > cost + SURE for fit, other in zip(fits, starts, strict=True) if other.signs[axis] != sign)
        for axis, sign in enumerate(start.signs)
    )
    return NeckFit(_moved(start, x), used, knows_signs, _sigmas(start, x, covariance, middle + USUAL_TURN))


def section_of(neck: Neck, earlier: NeckSection) -> NeckSection:
    """The joints' names and limits stay as in `earlier`."""
    changes = {
        "positive_yaw": "left" if neck.signs[0] > 0 else "right",
        "positive_pitch": "down" if neck.signs[1] > 0 else "up",
        "base": Placement.of(neck.base),
        "pitch_origin": tuple(neck.pitch_origin.round(6).tolist()),
        "cameras": placements(neck.cameras),
    }
    return earlier.model_copy(update=changes)


def describe_signs(neck: Neck) -> str:
    yaw, pitch = "left" if neck.signs[0] > 0 else "right", "down" if neck.signs[1] > 0 else "up"
    return f"Positive yaw turns {yaw}; positive pitch looks {pitch}."
