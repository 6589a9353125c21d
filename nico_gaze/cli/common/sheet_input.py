"""Gathering views of the sheet from any input."""

import math
import sys
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np

from nico_gaze.calibration.sheet_views import LAY_IT, SheetView, as_jpegs, neck_has_turned
from nico_gaze.capture import Frame
from nico_gaze.cli.common.board_views import Moments
from nico_gaze.cli.common.options import Input
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.sheet import find_sheet
from nico_gaze.geometry.arrays import Angles
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.scene.lenses import NICO_TOPICS, lens_of
from nico_gaze.scene.rig import Rig
from nico_gaze.settings import Settings

PAUSE = 0.09  # seconds between the frames of a stream that are searched
STILL = 0.0006  # image widths by which the corners of a sheet at rest may move
PATIENCE = 30.0  # seconds for which a live camera may show no sheet
FEWEST_PAUSES = 4
MOST_MOVING = 200  # views of a moving sheet that are kept


def _mean(first: Corners, count: int, newest: Corners) -> Corners:
    """`first` is the mean of `count` images."""
    _, in_first, in_newest = np.intersect1d(first.ids, newest.ids, return_indices=True)
    if len(newest.ids) > len(first.ids):  # a hand has gone
        return newest
    pixels = first.pixels.copy()
    pixels[in_first] += (newest.pixels[in_newest] - pixels[in_first]) / (count + 1)
    return replace(first, pixels=pixels)


class SheetInput:
    """Frames in a row that show the same become one view."""

    def __init__(self, given: Input, rig: Rig) -> None:
        self._given, self._rig = given, rig
        self._moments = Moments(given, rig, PAUSE)
        self._views: list[SheetView] = []
        self._frames: Mapping[Camera, Frame] = {}  # the newest
        self._since, self._count = 0.0, 0  # the last view's first stamp, and its frames
        self.sizes = self._moments.sizes

    @property
    def lenses(self) -> dict[Camera, Lens]:
        """Those that the source itself gives."""
        lenses = {camera: lens_of(frame, None) for camera, frame in self._frames.items()}
        return {camera: lens for camera, lens in lenses.items() if lens.trust is not Trust.ASSUMED}

    @property
    def is_nico(self) -> bool:
        return any(NICO_TOPICS in frame.topic for frame in self._frames.values())

    def gather(self, rest: float, whole: bool = True) -> list[SheetView]:
        """It stops once nothing has moved for `rest` seconds; with `whole`, a recording is read to its end."""
        is_live, seen = self._moments.is_live, time.monotonic()
        if is_live:
            print(f"Looking for the sheet, until it has been still for {rest:g} s or Ctrl-C.", file=sys.stderr)
        with suppress(KeyboardInterrupt) if is_live else nullcontext():
            for frames in self._moments:
                self._frames = frames
                if self._add(frames):
                    seen = time.monotonic()
                    if (is_live or not whole) and self._views[-1].rest >= rest:
                        break
                if is_live and time.monotonic() - seen > PATIENCE:
                    break
        self._check_seen()
        return self._finished()

    def _joints(self, stamp: float) -> Angles | None:
        return self._rig.neck.angles(stamp, Settings.max_pose_age) if self._rig.neck else None

    def _add(self, frames: Mapping[Camera, Frame]) -> bool:
        corners = {camera: found for camera, frame in frames.items() if (found := find_sheet(frame.image))}
        if not corners:
            return False
        first = frames[Camera.LEFT]
        joints, last = self._joints(first.stamp), self._views[-1] if self._views else None
        if last is None or not self._shows_the_same(last, corners):
            # A waved sheet's image is of no use, so a stream's is kept once it rests.
            keeps = self._moments.are_stills or last is None or neck_has_turned([self._views[0], SheetView({}, joints)])
            name = first.source if self._moments.are_stills else f"view {len(self._views) + 1}"
            self._views.append(SheetView(corners, joints, name=name, jpegs=self._jpegs() if keeps else {}))
            self._since, self._count = first.stamp, 1
            return True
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
            rest=max(first.stamp - self._since, last.rest, 1e-3),
            # Ever more rarely, so that the hand that laid the sheet down has gone.
            jpegs=self._jpegs() if self._count.bit_count() == 1 else last.jpegs,
        )
        return True

    def _jpegs(self) -> Mapping:
        return as_jpegs({camera: frame.image for camera, frame in self._frames.items()})

    def _shows_the_same(self, view: SheetView, corners: Mapping[Camera, Corners]) -> bool:
        common = corners.keys() & view.corners
        moves = [corners[camera].distance_to(view.corners[camera]) / self.sizes[camera][0] for camera in common]
        return max(moves, default=math.inf) < STILL

    def _check_seen(self) -> None:
        if not self._frames:
            raise GazeError(
                f"{self._given.input}: has no image"
                + " that pairs with one of --right" * (len(self._given.sources) == 2)
            )
        for camera, frame in self._frames.items():
            if any(camera in view.corners for view in self._views):
                continue
            source = self._given.sources[camera]
            if find_sheet(np.ascontiguousarray(frame.image[:, ::-1])):
                raise GazeError(f"{source}: the picture is mirrored; switch mirroring off in the camera or its driver")
            raise GazeError(
                f"{source}: no sheet was found; print `nico-gaze sheet` and {LAY_IT}, where the camera sees most of "
                "it; a head that looks at a face may see only the far half of the table"
            )

    def _finished(self) -> list[SheetView]:
        """Two free-running cameras, or a camera and a neck, agree only while nothing moves."""
        if self._moments.are_stills or len(self._views) == 1:
            return self._views
        resting = [view for view in self._views if view.rest]
        if neck_has_turned(self._views) and len(resting) < FEWEST_PAUSES:
            return self._views  # a neck that hardly pauses is taken in motion; views that disagree are dropped later
        views = []
        step = math.ceil(len(self._views) / MOST_MOVING)
        for number, view in enumerate(self._views):
            if view.rest:
                views.append(view)
            elif number % step == 0:
                views += [SheetView({camera: seen}, is_moving=True) for camera, seen in view.corners.items()]
        return views
