"""From a camera's frames to views of the sheet."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nico_gaze.calibration.sheet_views import SheetView, as_jpegs, neck_has_turned
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.finding.board import Corners
from nico_gaze.finding.sheet import find_sheet
from nico_gaze.geometry.arrays import Angles, Image
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.scene.lenses import NICO_TOPICS, lens_of

PAUSE = 0.09  # seconds between the frames of a stream that are searched
STILL = 0.0006  # image widths by which the corners of a sheet at rest may move
FEWEST_PAUSES = 4
MOST_MOVING = 200  # views of a moving sheet that are kept
MIRRORED = "is mirrored; switch mirroring off in the camera or its driver"


def is_mirrored(image: Image) -> bool:
    return bool(find_sheet(np.ascontiguousarray(image[:, ::-1])))


def sizes_of(frames: Mapping[Camera, Frame]) -> dict[Camera, tuple[int, int]]:
    return {camera: (frame.image.shape[1], frame.image.shape[0]) for camera, frame in frames.items()}


def _mean(first: Corners, count: int, newest: Corners) -> Corners:
    """`first` is the mean of `count` images."""
    _, in_first, in_newest = np.intersect1d(first.ids, newest.ids, return_indices=True)
    if len(newest.ids) > len(first.ids):  # a hand has gone
        return newest
    pixels = first.pixels.copy()
    pixels[in_first] += (newest.pixels[in_newest] - pixels[in_first]) / (count + 1)
    return replace(first, pixels=pixels)


class Gathering:
    """Frames in a row that show the same become one view."""

    def __init__(self, are_stills: bool = False) -> None:
        self._are_stills = are_stills
        self._views: list[SheetView] = []
        self.frames: Mapping[Camera, Frame] = {}  # the newest
        self._since, self._count = 0.0, 0  # the last view's first time, and its frames

    def __copy__(self) -> "Gathering":
        """Later frames do not change it."""
        copied = Gathering()
        vars(copied).update(vars(self), _views=list(self._views))
        return copied

    @property
    def sizes(self) -> dict[Camera, tuple[int, int]]:
        return sizes_of(self.frames)

    @property
    def lenses(self) -> dict[Camera, Lens]:
        """Those that the source itself gives."""
        lenses = {camera: lens_of(frame, None) for camera, frame in self.frames.items()}
        return {camera: lens for camera, lens in lenses.items() if lens.trust is not Trust.ASSUMED}

    @property
    def is_nico(self) -> bool:
        return any(NICO_TOPICS in frame.topic for frame in self.frames.values())

    @property
    def rest(self) -> float:
        """Seconds for which the sheet has been still, where it was last seen."""
        return self._views[-1].rest if self._views else 0.0

    def has_seen(self, camera: Camera) -> bool:
        return any(camera in view.corners for view in self._views)

    def add(self, frames: Mapping[Camera, Frame], time: float, joints: Angles | None) -> dict[Camera, Corners]:
        """Gives the corners in these frames, of the cameras that see the sheet."""
        self.frames = frames
        corners = {camera: found for camera, frame in frames.items() if (found := find_sheet(frame.image))}
        if not corners:
            return corners
        first, last = frames[Camera.LEFT], self._views[-1] if self._views else None
        if last is None or not self._shows_the_same(last, corners):
            # A waved sheet's image is of no use, so a stream's is kept once it rests.
            keeps = self._are_stills or last is None or neck_has_turned([self._views[0], SheetView({}, joints)])
            name = first.source if self._are_stills else f"view {len(self._views) + 1}"
            self._views.append(SheetView(corners, joints, name=name, jpegs=self._jpegs() if keeps else {}))
            self._since, self._count = time, 1
            return corners
        both = {
            camera: _mean(last.corners[camera], self._count, corners[camera])
            for camera in corners.keys() & last.corners
        }
        self._count += 1
        merged = {**corners, **last.corners, **both}
        self._views[-1] = replace(
            last,
            corners={camera: merged[camera] for camera in Camera if camera in merged},
            joints=last.joints if joints is None else joints,
            rest=max(time - self._since, last.rest, 1e-3),
            # Ever more rarely, so that the hand that laid the sheet down has gone.
            jpegs=self._jpegs() if self._count.bit_count() == 1 else last.jpegs,
        )
        return corners

    def _jpegs(self) -> Mapping:
        return as_jpegs({camera: frame.image for camera, frame in self.frames.items()})

    def _shows_the_same(self, view: SheetView, corners: Mapping[Camera, Corners]) -> bool:
        common = corners.keys() & view.corners
        moves = [corners[camera].distance_to(view.corners[camera]) / self.sizes[camera][0] for camera in common]
        return max(moves, default=math.inf) < STILL

    def views(self) -> list[SheetView]:
        """Two free-running cameras, or a camera and a neck, agree only while nothing moves."""
        if self._are_stills or len(self._views) == 1:
            return list(self._views)
        resting = [view for view in self._views if view.rest]
        if neck_has_turned(self._views) and len(resting) < FEWEST_PAUSES:
            return list(self._views)  # a neck that hardly pauses is taken in motion; outliers are dropped later
        views = []
        step = math.ceil(len(self._views) / MOST_MOVING)
        for number, view in enumerate(self._views):
            if view.rest:
                views.append(view)
            elif number % step == 0:
                views += [SheetView({camera: seen}, is_moving=True) for camera, seen in view.corners.items()]
        return views
