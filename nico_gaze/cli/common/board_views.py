"""Gathering views of the board, from saved images or while the user moves it."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from nico_gaze.capture import Frame
from nico_gaze.cli.common.inputs import is_images, is_live, open_input
from nico_gaze.cli.common.options import BoardOptions, Input, parse_size
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Board, Corners
from nico_gaze.geometry.arrays import Angles, Image
from nico_gaze.media.sources import usual_size
from nico_gaze.scene.rig import Rig
from nico_gaze.settings import Settings

MAX_VIEWS = 60
PATIENCE = 15  # views in a row without the neck's joints
PAUSE = 0.2  # seconds between the frames of a stream that are searched
STEADY, NEW, DUPLICATE = 0.002, 0.03, 0.0005  # how far the corners move, in image widths


@dataclass(frozen=True)
class BoardView:
    corners: dict[Camera, Corners]
    joints: Angles | None


Needs = Callable[[list[BoardView], tuple[int, int]], list[str]]  # from the views and their size to what is missing


def board_of(options: BoardOptions) -> Board:
    if options.charuco and len(options.charuco) > 1:
        raise GazeError(f"--charuco takes one dictionary, not {' '.join(options.charuco)}")
    dictionary = None if options.charuco is None else next(iter(options.charuco), "5X5_100")
    return Board(*parse_size(options.board, "--board"), options.square, dictionary)


def _moved(a: BoardView, b: BoardView) -> float:
    return a.corners[Camera.LEFT].distance_to(b.corners[Camera.LEFT])


class Moments:
    """Those of an input that every camera saw, and of a stream only one in each `pause`."""

    def __init__(self, given: Input, rig: Rig, pause: float = PAUSE) -> None:
        self._given, self._rig, self._pause = given, rig, pause
        self.is_live, self.are_stills = is_live(given.input), is_images(given.input)
        self.sizes: dict[Camera, tuple[int, int]] = {}  # of each camera's images
        if self.are_stills:
            self.sizes = {
                camera: usual_size(Path(source)) for camera, source in given.sources.items() if is_images(source)
            }

    def __iter__(self) -> Iterator[Mapping[Camera, Frame]]:
        searched = -math.inf
        for frames in tqdm(
            open_input(self._given, self._rig), unit=" frames", disable=self.is_live or None, leave=False
        ):
            if len(frames) < len(self._given.sources):
                continue
            stamp = frames[Camera.LEFT].stamp
            if self.are_stills or not 0 <= stamp - searched < self._pause:
                searched = stamp
                if all(self._has_usual_size(camera, frame) for camera, frame in frames.items()):
                    yield frames

    def _has_usual_size(self, camera: Camera, frame: Frame) -> bool:
        size = frame.image.shape[1], frame.image.shape[0]
        is_usual = self.sizes.setdefault(camera, size) == size
        if not is_usual and not self.are_stills:
            raise GazeError(f"{frame.source}: differs in size from the images before it")
        if not is_usual:
            print(f"Skipped {frame.source}: it is {size[0]}x{size[1]}, unlike the others.")
        return is_usual


class Gatherer:
    """With `different`, a view counts only if the board has moved from all earlier ones."""

    def __init__(self, given: Input, board: Board, rig: Rig, different: bool = True) -> None:
        self._given, self._board, self._rig = given, board, rig
        self._moments = Moments(given, rig)
        self._live, self._stills, self.sizes = self._moments.is_live, self._moments.are_stills, self._moments.sizes
        # Two free-running cameras, or a camera and a neck, agree only while nothing moves.
        self._must_rest = self._live or (not self._stills and (bool(rig.neck) or len(given.sources) == 2))
        self._least_move = (DUPLICATE if self._stills else NEW) if different else 0.0
        self._previous: BoardView | None = None
        self._without_board = self._without_joints = 0
        self.brightest: Image = np.zeros(1, np.uint8)  # the left images' maximum, small and grey

    def gather(self, needs: Needs) -> list[BoardView]:
        """A live camera is read until nothing more is needed, or until Ctrl-C."""
        views: list[BoardView] = []
        wishes: list[str] = []
        if self._live:
            print("Looking for the board; hold it still for each view. Ctrl-C stops early.", file=sys.stderr)
        with suppress(KeyboardInterrupt) if self._live else nullcontext():
            for frames in self._moments:
                self._note_brightness(frames)
                view = self._view_of(frames)
                rests, self._previous = view is not None and self._rests(view), view
                if view is None or not rests or not self._is_new(view, views):
                    continue
                views.append(view)
                wishes = needs(views, self.sizes[Camera.LEFT])
                if self._live and not wishes:
                    break
                if self._live:
                    print(f"View {len(views)}. Still needed: {'; '.join(wishes)}.", file=sys.stderr)
        self._conclude(views, wishes)
        return views[:: math.ceil(len(views) / MAX_VIEWS)]

    def _note_brightness(self, frames: Mapping[Camera, Frame]) -> None:
        columns, rows = self.sizes[Camera.LEFT]
        small = cv2.resize(frames[Camera.LEFT].image, (480, round(480 * rows / columns)))
        self.brightest = np.maximum(self.brightest, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))

    def _view_of(self, frames: Mapping[Camera, Frame]) -> BoardView | None:
        corners = {camera: found for camera, frame in frames.items() if (found := self._board.find(frame.image))}
        if len(corners) < len(frames):
            self._without_board += 1
            return None
        if self._rig.neck is None:
            return BoardView(corners, None)
        joints = self._rig.neck.angles(frames[Camera.LEFT].stamp, Settings.max_pose_age)
        if joints is not None:
            self._without_joints = 0
            return BoardView(corners, joints)
        self._without_joints += 1
        if self._stills or self._without_joints > PATIENCE:
            raise GazeError(f"{self._given.input}: the neck's joints are not known; give them, or use --fixed")
        return None

    def _rests(self, view: BoardView) -> bool:
        if not self._must_rest:
            return True
        return self._previous is not None and _moved(self._previous, view) < STEADY * self.sizes[Camera.LEFT][0]

    def _is_new(self, view: BoardView, views: list[BoardView]) -> bool:
        least = self._least_move * self.sizes[Camera.LEFT][0]
        return all(_moved(view, other) >= least for other in views[-4 * MAX_VIEWS :])

    def _conclude(self, views: list[BoardView], wishes: list[str]) -> None:
        if not views:
            board = self._board
            kind = "ChArUco board" if board.charuco else "checkerboard"
            joints = " with the neck's joints known (or use --fixed)" if self._rig.neck else ""
            corners = f"{board.columns}x{board.rows} inner corners"
            raise GazeError(f"{self._given.input}: no view of a {kind} of {corners}{joints}")
        if self._without_board and self._stills:
            print(f"The board was not found in {self._without_board} of the images.")
        if wishes:
            print(f"Still needed for the best result: {'; '.join(wishes)}.")
