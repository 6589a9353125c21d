"""Fitting poses and shared unknowns to the corners that images show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.optimize import least_squares

from nico_gaze.finding.board_pose import CORNER_NOISE, as_pose, as_vector, rms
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
    boards: list[Pose]
    bends: Matrix  # of each board
    errors: Numbers  # each view's, RMS in pixels
    covariance: Matrix  # of `shared`, and then of each board's pose vector and bend, for corners as noisy as was said
    log_evidence: float  # of two models for the same corners, the likelier has more

    @property
    def sigmas(self) -> Numbers:
        """The standard deviations of `shared`."""
        return np.sqrt(np.diag(self.covariance)[: len(self.shared)])

    def board_covariance(self, view: int) -> Matrix:
        first = len(self.shared) + view * (6 + self.bends.shape[1])
        return self.covariance[first : first + 6, first : first + 6]


def adjust(
    offsets: Callable[[Numbers, list[Pose], Matrix], list[Numbers]],
    shared: Numbers,
    boards: Sequence[Pose],
    spreads: Numbers,
    bend_spreads: Matrix | None = None,
    noise: float = CORNER_NOISE,
    start: Numbers | None = None,
    tolerance: float = 1e-5,
) -> Adjustment:
    """Fit the shared unknowns, and for each view its board's pose and any bend.

    `shared` is what is expected, with `spreads` as standard deviations, and the fit begins there or at `start`.
    A bend is expected to be zero; `bend_spreads` has a row for each view. `noise` is a corner's, in pixels.
    The fit ends when a step takes less than `tolerance` of the cost away.
    """
    bend_spreads = np.zeros((len(boards), 0)) if bend_spreads is None else bend_spreads
    count, each = len(shared), 6 + bend_spreads.shape[1]
    own = np.hstack([[as_vector(board) for board in boards], np.zeros_like(bend_spreads)])
    expected = np.append(shared, own)
    weights = noise / np.append(spreads, np.pad(bend_spreads, ((0, 0), (6, 0)), constant_values=np.inf))
    priors = np.diag(weights)[weights > 0]

    def parts(x: Numbers) -> tuple[Numbers, list[Pose], Matrix]:
        vectors = x[count:].reshape(-1, each)
        return x[:count], list(map(as_pose, vectors)), vectors[:, 6:]

    first = np.append(shared if start is None else start, own)
    owners = np.concatenate([np.full(part.size, n) for n, part in enumerate(offsets(*parts(first)))])

    def corner_offsets(x: Numbers) -> Numbers:
        return np.concatenate(offsets(*parts(x))).ravel()

    def residuals(x: Numbers) -> Numbers:
        return np.append(corner_offsets(x), priors @ (x - expected))

    def jacobian(x: Numbers) -> Matrix:
        """A board's pose moves only its own corners, so one step along an axis serves every board."""
        here, slopes = corner_offsets(x), np.zeros((len(owners), len(x)))
        for index in range(count + each):
            moved = x.copy()
            moved[index if index < count else slice(index, None, each)] += STEP
            columns = index if index < count else index + each * owners
            slopes[np.arange(len(owners)), columns] = (corner_offsets(moved) - here) / STEP
        return np.vstack([slopes, priors])

    found = least_squares(
        residuals, first, jacobian, loss="soft_l1", f_scale=noise, x_scale="jac", ftol=tolerance, max_nfev=60
    )
    errors = np.array([rms(part) for part in offsets(*parts(found.x))])
    scale = np.linalg.norm(found.jac, axis=0)
    information = (found.jac / scale).T @ (found.jac / scale)
    covariance = np.linalg.pinv(information, hermitian=True) * noise**2 / np.outer(scale, scale)
    # Laplace's approximation: how well it fits, less what the unknowns' freedom would have explained anyway.
    freedom = np.linalg.slogdet(information)[1] / 2 + np.log(scale / noise).sum() + np.log(spreads).sum()
    log_evidence = -found.cost / noise**2 - len(owners) * np.log(noise) - freedom
    return Adjustment(*parts(found.x), errors, covariance, float(log_evidence))


def sound(errors: Numbers) -> Numbers:
    """Which views fit about as well as most do. Blur, a bent board or a miscounted corner spoil the others."""
    return errors <= max(2.5 * np.median(errors), 0.3)
