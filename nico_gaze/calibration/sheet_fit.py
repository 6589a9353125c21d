"""The lenses, the pose between the eyes and the sheet's poses, in one adjustment."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.calibration.adjustment import Adjustment, adjust
from nico_gaze.calibration.lens_priors import LensPrior, lens_priors
from nico_gaze.calibration.sheet_views import SheetView, evenly
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.board_pose import as_pose, as_vector, offsets_of, rough_pose
from nico_gaze.geometry.arrays import Matrix, Numbers, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import IDENTITY, Pose

EDGES = np.array([0.14, 0.105])  # metres from the page's centre
UP = np.array([0.0, 0, 1])
CURL, HELD_CURL = 0.001, 0.005  # metres by which an edge is expected to lift: on the table, and in a hand
FIRST_NOISE, LEAST_NOISE = 0.2, 0.05  # pixels
TRIAL_VIEWS = 4  # on which each kind of lens is tried
ROUGH = 1e-2  # the tolerance of a fit that only leads to another


def lifts(points: Vectors) -> Matrix:
    """How far each point rises if one of the four edges lifts by a metre, or the page twists."""
    x, y = (points[:, :2] / EDGES).T
    return np.column_stack([*(np.maximum(side, 0) ** 2 for side in (x, -x, y, -y)), x * y])


@dataclass(frozen=True)
class SheetFit:
    priors: Mapping[Camera, LensPrior]
    adjustment: Adjustment  # its boards are in the first camera's frame

    def _unknowns(self, camera: Camera) -> slice:
        counts = [len(prior.spreads) for prior in self.priors.values()]
        index = list(self.priors).index(camera)
        return slice(sum(counts[:index]), sum(counts[: index + 1]))

    @property
    def lenses(self) -> dict[Camera, Lens]:
        return {
            camera: replace(
                prior.changed(self.adjustment.shared[self._unknowns(camera)]),
                focal_sigma=float(self.adjustment.sigmas[self._unknowns(camera)][0]),
            )
            for camera, prior in self.priors.items()
        }

    def centre_sigma(self, camera: Camera) -> float:
        """In focal lengths."""
        return float(self.adjustment.sigmas[self._unknowns(camera)][2:4].max())

    @property
    def mounts(self) -> dict[Camera, Pose]:
        return _mounts(list(self.priors), self.adjustment.shared)

    @property
    def baseline_sigma(self) -> float:
        along = self.mounts[Camera.RIGHT].position / np.linalg.norm(self.mounts[Camera.RIGHT].position)
        last = slice(len(self.adjustment.shared) - 3, len(self.adjustment.shared))
        return math.sqrt(along @ self.adjustment.covariance[last, last] @ along)


def _mounts(cameras: Sequence[Camera], shared: Numbers) -> dict[Camera, Pose]:
    """Each camera in the first one's frame."""
    return {camera: as_pose(shared[-6:]) if number else IDENTITY for number, camera in enumerate(cameras)}


def _rough(corners: Corners, lens: Lens) -> Pose:
    if (pose := rough_pose(corners, lens)) is None:
        raise GazeError("the sheet lies at the very rim of the picture; move it toward the middle")
    return pose


def rough_sheets(views: Sequence[SheetView], lenses: Mapping[Camera, Lens]) -> tuple[list[Pose], Numbers]:
    """Each view's sheet in the first camera's frame, and the second camera's pose there as a vector, if any."""
    seen = [{camera: _rough(corners, lenses[camera]) for camera, corners in view.corners.items()} for view in views]
    pairs = [as_vector(poses[Camera.LEFT] @ poses[Camera.RIGHT].inverse()) for poses in seen if len(poses) == 2]
    if len(lenses) == 2 and not pairs:
        raise GazeError("the two cameras never see the sheet at rest together; lay it on the table where both do")
    right = np.median(pairs, 0) if pairs else np.zeros(0)
    mounts = _mounts(list(lenses), right)
    return [next(mounts[camera] @ pose for camera, pose in poses.items()) for poses in seen], right


def fit_views(
    views: Sequence[SheetView],
    priors: Mapping[Camera, LensPrior],
    curls: Sequence[float],
    lenses: Mapping[Camera, Lens] | None = None,
    tolerance: float = 1e-4,
) -> SheetFit:
    """`curls` say how far each view's paper is expected to bend. `lenses` are the best so far, to start from."""
    boards, right = rough_sheets(views, lenses or {camera: prior.lens for camera, prior in priors.items()})
    ends = np.cumsum([len(prior.spreads) for prior in priors.values()])
    shapes = [{camera: lifts(corners.points) for camera, corners in view.corners.items()} for view in views]

    def offsets(shared: Numbers, boards: list[Pose], bends: Matrix) -> list[Numbers]:
        unknowns = {
            camera: shared[end - len(priors[camera].spreads) : end] for camera, end in zip(priors, ends, strict=True)
        }
        lenses = {camera: prior.changed(unknowns[camera]) for camera, prior in priors.items()}
        to_camera = {camera: mount.inverse() for camera, mount in _mounts(list(priors), shared).items()}

        def seen(camera: Camera, corners: Corners, board: Pose, heights: Numbers) -> Numbers:
            bent = Corners(corners.ids, corners.points + heights[:, None] * UP, corners.pixels)
            return offsets_of(bent, lenses[camera], to_camera[camera] @ board)

        return [
            np.vstack([seen(camera, corners, board, shape[camera] @ bend) for camera, corners in view.corners.items()])
            for view, shape, board, bend in zip(views, shapes, boards, bends, strict=True)
        ]

    expected = np.append(np.zeros(ends[-1]), right)
    spreads = np.concatenate([*(prior.spreads for prior in priors.values()), np.ones_like(right)])
    start = expected.copy()
    for camera, lens in (lenses or {}).items():
        prior = priors[camera]
        start[ends[list(priors).index(camera)] - len(prior.spreads)] = math.log(lens.focal[0] / prior.lens.focal[0])
    bend_spreads = np.outer(curls, np.ones(5))
    found = adjust(offsets, expected, boards, spreads, bend_spreads, FIRST_NOISE, start, ROUGH)
    # The first round shows how noisy the corners are, and so how much they may overrule what was expected.
    noise = math.hypot(float(np.median(found.errors)), LEAST_NOISE)
    return SheetFit(
        priors, adjust(offsets, expected, found.boards, spreads, bend_spreads, noise, found.shared, tolerance)
    )


def likeliest_lenses(
    views: Sequence[SheetView], sizes: Mapping[Camera, tuple[int, int]], known: Mapping[Camera, Sequence[Lens]]
) -> dict[Camera, SheetFit]:
    """Each camera's best fit alone. Two eyes are of one kind, though their zooms may differ."""
    fits: dict[Camera, dict[str, SheetFit]] = {}
    for camera, size in sizes.items():
        corners = evenly([view.corners[camera] for view in views if camera in view.corners], TRIAL_VIEWS)
        alone = [SheetView({camera: seen}) for seen in corners]
        curls = [CURL if len(alone) == 1 else HELD_CURL] * len(alone)
        tries = [
            fit_views(alone, {camera: prior}, curls, tolerance=ROUGH)
            for prior in lens_priors(corners, size, known.get(camera, ()))
            if all(rough_pose(seen, prior.lens) for seen in corners)
        ]
        tries.sort(key=lambda fit: fit.adjustment.log_evidence)
        fits[camera] = {fit.priors[camera].kind: fit for fit in tries}
    kinds = sorted(set.intersection(*map(set, fits.values())))
    if not kinds:
        raise GazeError("no lens fits the sheet; are the images all from one camera, at one zoom?")
    kind = max(kinds, key=lambda kind: sum(each[kind].adjustment.log_evidence for each in fits.values()))
    return {camera: each[kind] for camera, each in fits.items()}
