"""A lens from views of a board. OpenCV's own fisheye routine crashes or diverges on wide lenses."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from nico_gaze.calibration import adjustment
from nico_gaze.calibration.adjustment import Adjustment, Report
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.board_pose import CORNER_NOISE, board_pose, offsets_of, rms, rough_pose
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose

FEWEST_VIEWS, ENOUGH_VIEWS = 6, 20
MAX_ERROR = 1.5  # pixels in an image 1,000 wide
MAX_FOCAL_SIGMA = 0.02
# Of each coefficient around zero. They keep the polynomial tame where no board has been.
SPREADS = {"equidistant": (0.3, 0.1, 0.03, 0.01), "plumb_bob": (0.5, 0.5, 0.01, 0.01, 0.2)}
REGIONS = {"middle": (0, 0), "left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}


def needs(views: Sequence[Corners], size: tuple[int, int], enough: int = ENOUGH_VIEWS) -> list[str]:
    half = np.array(size) / 2
    places = np.array([(view.pixels.mean(0) - half) / half.min() for view in views]).reshape(-1, 2)
    missing = [
        name
        for name, toward in REGIONS.items()
        if not (places @ toward > 0.35 if any(toward) else np.abs(places).max(1) < 0.35).any()
    ]
    wishes = []
    if len(views) < enough:
        wishes.append(f"{enough - len(views)} more views, tilted in different ways")
    if missing:
        wishes.append(f"the board near the image's {', '.join(missing)}")
    return wishes


def image_circle(brightest: Image, lens: Lens) -> float:
    """The radius beyond which every image is black. `brightest` is their maximum, in grey, at any scale."""
    scale = lens.size[0] / brightest.shape[1]
    rows, columns = np.indices(brightest.shape)
    rings = np.hypot((columns + 0.5) - lens.centre[0] / scale, (rows + 0.5) - lens.centre[1] / scale).astype(int)
    lit = cv2.medianBlur(brightest, 3) > 0.2 * np.median(brightest[rings < min(brightest.shape) / 4])
    shares = np.bincount(rings.ravel(), lit.ravel()) / np.maximum(np.bincount(rings.ravel()), 1)
    last = np.flatnonzero(shares > 0.3).max(initial=0)
    return float(last * scale) if 0 < last < 0.95 * len(shares) else math.inf


def ideal_lens(size: tuple[int, int], model: str) -> Lens:
    centre = (size[0] - 1) / 2, (size[1] - 1) / 2
    return Lens(size, (max(size), max(size)), centre, model, (0.0,) * len(SPREADS[model]))


def first_guess(views: Sequence[Corners], lens: Lens) -> Lens:
    """The lens at that zoom, from a fisheye's to a telephoto's, at which the boards look most like boards."""

    def residual(lens: Lens) -> float:
        poses = ((view, rough_pose(view, lens)) for view in views)
        return float(np.median([rms(offsets_of(view, lens, pose)) if pose else math.inf for view, pose in poses]))

    zooms = max(lens.size) * np.geomspace(0.15, 3, 20) / lens.focal[0]
    return min(map(lens.zoomed, zooms.tolist()), key=residual)


def _with(lens: Lens, unknowns: Numbers) -> Lens:
    fx, fy, cx, cy, *coefficients = unknowns.tolist()
    return replace(lens, focal=(fx, fy), centre=(cx, cy), coefficients=tuple(coefficients))


def _fit(views: Sequence[Corners], ideal: Lens) -> tuple[Lens, Adjustment, list[Corners]]:
    """Also returns the views that it could place."""
    placed = [(view, pose) for view in views if (pose := rough_pose(view, ideal))]
    if len(placed) < 3:
        raise GazeError("too few views fit one lens; are they all from one camera, at one zoom?")

    def offsets(unknowns: Numbers, boards: list[Pose], _: Numbers) -> list[Numbers]:
        lens = _with(ideal, unknowns)
        return [offsets_of(view, lens, board) for (view, _), board in zip(placed, boards, strict=True)]

    start = np.array([*ideal.focal, *ideal.centre, *ideal.coefficients])
    spreads = np.array([*[max(ideal.size)] * 4, *SPREADS[ideal.model]])
    found = adjustment.adjust(offsets, start, [pose for _, pose in placed], spreads)
    return _with(ideal, found.shared), found, [view for view, _ in placed]


def calibrate_lens(
    views: Sequence[Corners], size: tuple[int, int], model: str, brightest: Image
) -> tuple[Lens, Report]:
    if len(views) < FEWEST_VIEWS:
        raise GazeError(f"the board was found in {len(views)} different views, and {FEWEST_VIEWS} are the least")
    lens, found, kept = _fit(views, first_guess(views, ideal_lens(size, model)))
    ideal = replace(lens, coefficients=(0.0,) * len(lens.coefficients))
    if not (sound := adjustment.sound(found.errors)).all():
        lens, found, kept = _fit(list(compress(kept, sound)), ideal)

    trial, others = adjustment.hold_out(kept)
    trial_lens = _fit(trial, ideal)[0]
    held = [(view, pose) for view in others if (pose := board_pose(view, trial_lens))]
    if not held or len(kept) < max(FEWEST_VIEWS, 0.6 * len(views)):
        raise GazeError("too few views fit one lens; are they all sharp, and from one camera at one zoom?")
    offsets = np.concatenate([offsets_of(view, trial_lens, pose) for view, pose in held])
    pixels = np.concatenate([view.pixels for view in kept])
    if rms(offsets) > MAX_ERROR * max(max(size) / 1000, 1):
        raise GazeError(f"views that were held out are {rms(offsets):.1f} px off; use a flat board and sharp images")
    focal_sigma = found.sigmas[0] * np.median(found.errors) / CORNER_NOISE  # in pixels
    if focal_sigma > MAX_FOCAL_SIGMA * lens.focal[0]:
        raise GazeError("the views are too alike to fix the focal length; tilt the board and move it to the edges")
    off_centre = np.abs(np.divide(lens.centre, size) - 0.5).max()
    if off_centre > 0.25 or not math.isclose(*lens.focal, rel_tol=0.1) or np.isnan(lens.unproject(pixels)).mean() > 0.1:
        raise GazeError(f"the best {model} lens is implausible; check --board, or try the other --model")

    reach = float(np.linalg.norm(pixels - lens.centre, axis=1).max())
    lens = replace(lens, valid_radius=max(image_circle(brightest, lens), reach))
    covered = math.degrees(math.acos(np.nanmin(lens.unproject(pixels)[:, 2])))
    circle = f"ends {lens.valid_radius:.0f} px from the centre" if lens.valid_radius < math.inf else "fills the image"
    lines = [
        f"Used {len(kept)} of {len(views)} views; they fit to {rms(found.errors[:, None]):.2f} px RMS.",
        f"{len(held)} views that a trial fit did not see are {rms(offsets):.2f} px off (RMS); under 0.5 px is good.",
        f"The focal length is {lens.focal[0]:.1f} ± {focal_sigma:.1f} px, and the picture {circle}.",
        f"The boards reached {covered:.0f}° from the axis; further out, the lens is extrapolated.",
    ]
    return lens, Report(lines, pixels, np.concatenate([view.pixels for view, _ in held]), offsets)
