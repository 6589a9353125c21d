"""Fitting poses and shared unknowns to the corners that images show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from nico_gaze.finding.board_pose import CORNER_NOISE, as_vector, rms
from nico_gaze.geometry.arrays import Matrix, Numbers, Pixels
from nico_gaze.geometry.pose import Pose

T = TypeVar("T")

HOLD_OUT = 4  # every so-manieth view is kept out of a trial fit, to measure the error on
STEP = 1e-6


@dataclass(frozen=True)
class Report:
    """What a step tells the user."""

    lines: list[str]
    pixels: Pixels  # the corners that were used
    held_out: Numbers  # the corners that the error was measured on
    offsets: Numbers  # of those, in pixels


def hold_out(views: Sequence[T]) -> tuple[list[T], list[T]]:
    return [view for n, view in enumerate(views) if n % HOLD_OUT != 1], list(views[1::HOLD_OUT])


@dataclass(frozen=True)
class Adjustment:
    shared: Numbers
    doubts: Numbers  # the standard deviation of each
    boards: list[Pose]
    errors: Numbers  # each view's, RMS in pixels


def adjust(
    offsets: Callable[[Numbers, list[Pose]], list[Numbers]], shared: Numbers, boards: Sequence[Pose], spreads: Matrix
) -> Adjustment:
    """Fit `shared` and one board pose for each view. `spreads` say how far `shared` is expected to move."""
    count, start = len(shared), np.concatenate([shared, *map(as_vector, boards)])
    owners = np.concatenate([np.full(part.size, n) for n, part in enumerate(offsets(shared, list(boards)))])

    def poses(x: Numbers) -> list[Pose]:
        vectors = x[count:].reshape(-1, 6)
        return list(map(Pose, Rotation.from_rotvec(vectors[:, :3]).as_matrix(), vectors[:, 3:]))

    def residuals(x: Numbers) -> Numbers:
        return np.append(np.concatenate(offsets(x[:count], poses(x))), (x[:count] - shared) / spreads * CORNER_NOISE)

    def jacobian(x: Numbers) -> Matrix:
        """A board's pose moves only its own corners, so one step along an axis serves every board."""
        here, slopes = residuals(x), np.zeros((len(owners) + count, len(x)))
        for index in range(count + 6):
            moved = x.copy()
            moved[index if index < count else slice(index, None, 6)] += STEP
            slope = (residuals(moved) - here) / STEP
            if index < count:
                slopes[:, index] = slope
            else:
                slopes[np.arange(len(owners)), index + 6 * owners] = slope[: len(owners)]
        return slopes

    found = least_squares(
        residuals, start, jacobian, loss="soft_l1", f_scale=CORNER_NOISE, x_scale="jac", ftol=1e-5, max_nfev=60
    )
    errors = np.array([rms(part) for part in offsets(found.x[:count], poses(found.x))])
    scale = np.linalg.norm(found.jac, axis=0)
    variances = np.diag(np.linalg.pinv((found.jac / scale).T @ (found.jac / scale), hermitian=True)) / scale**2
    return Adjustment(found.x[:count], np.median(errors) * np.sqrt(variances[:count]), poses(found.x), errors)


def sound(errors: Numbers) -> Numbers:
    """Which views fit about as well as most do. Blur, a bent board or a miscounted corner spoil the others."""
    return errors <= max(2.5 * np.median(errors), 0.3)
