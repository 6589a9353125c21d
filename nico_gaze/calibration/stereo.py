"""The right eye's pose in the left's frame, from boards that both see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.spatial.distance import pdist

from nico_gaze.calibration import adjustment
from nico_gaze.calibration.adjustment import Adjustment, Report
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.board_pose import as_pose, as_vector, board_pose, offsets_of, rms, rough_pose
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.rays import triangulate

FEWEST_PAIRS, ENOUGH_PAIRS = 4, 12
MAX_SCALE_ERROR = 0.03
MAX_ERROR = 2.0  # pixels in an image 1,000 wide
BASELINES = (0.02, 0.5)


@dataclass(frozen=True)
class _Pair:
    left: Corners
    right: Corners
    board: Pose  # in the left camera's frame
    guess: Numbers  # the right camera's pose, from this pair alone


def needs(pairs: int) -> list[str]:
    if pairs >= ENOUGH_PAIRS:
        return []
    return [f"{ENOUGH_PAIRS - pairs} more views that both eyes see, near and far"]


def _pair(left: Corners, right: Corners, lenses: Sequence[Lens]) -> _Pair | None:
    _, in_left, in_right = np.intersect1d(left.ids, right.ids, return_indices=True)
    left, right = left[in_left], right[in_right]
    if len(left.ids) < 6:
        return None
    if (left.pixels[0] - left.pixels[-1]) @ (right.pixels[0] - right.pixels[-1]) < 0:  # a plain board on its side
        right = replace(right, pixels=right.pixels[::-1])
    first, second = map(rough_pose, (left, right), lenses)
    return _Pair(left, right, first, as_vector(first @ second.inverse())) if first and second else None


def _offsets(pair: _Pair, lenses: Sequence[Lens], to_right: Pose, board: Pose) -> Numbers:
    return np.vstack([offsets_of(pair.left, lenses[0], board), offsets_of(pair.right, lenses[1], to_right @ board)])


def _fit(pairs: Sequence[_Pair], lenses: Sequence[Lens]) -> Adjustment:
    def offsets(right: Numbers, boards: list[Pose], _: Numbers) -> list[Numbers]:
        to_right = as_pose(right).inverse()
        return [_offsets(pair, lenses, to_right, board) for pair, board in zip(pairs, boards, strict=True)]

    start = np.median([pair.guess for pair in pairs], 0)
    return adjustment.adjust(offsets, start, [pair.board for pair in pairs], np.ones(6))


def _triangulated(pair: _Pair, lenses: Sequence[Lens], right: Pose, square: float) -> tuple[Numbers, Numbers]:
    """The sides of the squares, and how far each corner in the right image is from where the left puts it."""
    rays = lenses[0].unproject(pair.left.pixels), lenses[1].unproject(pair.right.pixels) @ right.rotation.T
    points = rays[0] * triangulate(np.zeros(3), rays[0], right.position, rays[1])[0][:, None]
    sides = pdist(points)[np.isclose(pdist(pair.left.points), square)]
    board = board_pose(pair.left, lenses[0]) or pair.board
    return sides[np.isfinite(sides)], offsets_of(pair.right, lenses[1], right.inverse() @ board)


def calibrate_stereo(views: Sequence[Sequence[Corners]], lenses: Sequence[Lens], square: float) -> tuple[Pose, Report]:
    pairs = [pair for left, right in views if (pair := _pair(left, right, lenses))]
    if len(pairs) >= FEWEST_PAIRS:
        pairs = list(compress(pairs, adjustment.sound(_fit(pairs, lenses).errors)))
    if len(pairs) < FEWEST_PAIRS:
        raise GazeError(f"both eyes saw the board in {len(pairs)} good views, and {FEWEST_PAIRS} are the least")
    right = as_pose(_fit(pairs, lenses).shared)
    trial, others = adjustment.hold_out(pairs)
    trial_right = as_pose(_fit(trial, lenses).shared)
    sides, offsets = map(
        np.concatenate, zip(*(_triangulated(p, lenses, trial_right, square) for p in others), strict=True)
    )

    baseline, scale_error = float(np.linalg.norm(right.position)), sides.mean() / square - 1
    if rms(offsets) > MAX_ERROR * max(max(lenses[1].size) / 1000, 1) or not abs(scale_error) < MAX_SCALE_ERROR:
        raise GazeError(
            f"views that were held out are {rms(offsets):.1f} px and {abs(scale_error):.0%} off; hold the board still, "
            "and check that each lens file is that eye's, at this zoom"
        )
    if not BASELINES[0] < baseline < BASELINES[1]:
        raise GazeError(f"the cameras come out {1000 * baseline:.0f} mm apart; check --square, and give two cameras")
    if right.position[0] < 0:
        raise GazeError("the right camera comes out on the left; swap the two, with their lens files")
    turn = math.degrees(np.linalg.norm(as_vector(right)[:3]))
    lines = [
        f"Used {len(pairs)} pairs and dropped {len(views) - len(pairs)}.",
        f"The eyes are {1000 * baseline:.1f} mm apart (NICO's are about 70) and turned {turn:.2f}° from each other.",
        f"In {len(others)} pairs that a trial fit did not see, the {1000 * square:g} mm squares measure "
        f"{1000 * sides.mean():.2f} mm ({scale_error:+.1%}), and corners are {rms(offsets):.2f} px off.",
    ]
    used, held = (np.concatenate([pair.right.pixels for pair in group]) for group in (pairs, others))
    return right, Report(lines, used, held, offsets)
