"""Gathering views of the board, from saved images or while the user moves it."""

import math
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass

import cv2
import numpy as np
from tqdm import tqdm

from nico_gaze.calibration.board import Board, Corners
from nico_gaze.cli.inputs import is_images, is_live, open_inputs
from nico_gaze.defaults import MAX_POSE_AGE
from nico_gaze.errors import GazeError
from nico_gaze.geometry.directions import Array
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.neck import NeckHistory

MAX_VIEWS = 60
PATIENCE = 15  # views in a row without the neck's joints
PAUSE = 0.2  # seconds between the frames of a stream that are searched
STEADY, NEW, DUPLICATE = 0.002, 0.03, 0.0005  # how far the corners move, in image widths


@dataclass(frozen=True)
class BoardView:
    corners: dict[str, Corners]  # by camera
    joints: Array | None


@dataclass(frozen=True)
class Gathered:
    views: list[BoardView]
    sizes: dict[str, tuple[int, int]]  # of each camera's images
    brightest: Array  # the left images' maximum, small and grey


def _moved(a: BoardView, b: BoardView) -> float:
    first, second = a.corners["left"], b.corners["left"]
    _, in_first, in_second = np.intersect1d(first.ids, second.ids, return_indices=True)
    steps = np.linalg.norm(first.pixels[in_first] - second.pixels[in_second], axis=1)
    return float(steps.mean()) if len(steps) else math.inf


def gather(
    options: Namespace,
    board: Board,
    lenses: Mapping[str, Lens],
    needs: Callable[[list[BoardView], tuple[int, int]], list[str]],
    neck: NeckHistory | None = None,
    different: bool = True,
) -> Gathered:
    """A live camera is read until nothing more is needed, or until Ctrl-C."""
    live, stills = is_live(options.input), is_images(options.input)
    views: list[BoardView] = []
    sizes, brightest = dict[str, tuple[int, int]](), np.zeros(1, np.uint8)
    previous, searched, wishes, missed, jointless = None, -math.inf, list[str](), 0, 0
    if live:
        print("Looking for the board; hold it still for each view. Ctrl-C stops early.", file=sys.stderr)
    with suppress(KeyboardInterrupt) if live else nullcontext():
        for frames in tqdm(open_inputs(options, lenses, neck), unit=" frames", disable=live or None, leave=False):
            left = frames.get("left")
            if (
                left is None
                or len(frames) < 1 + bool(options.right)
                or (not stills and 0 <= left.stamp - searched < PAUSE)
            ):
                continue
            searched, (rows, columns) = left.stamp, left.image.shape[:2]
            for name, frame in frames.items():
                if sizes.setdefault(name, size := (frame.image.shape[1], frame.image.shape[0])) != size:
                    raise GazeError(f"{frame.source}: differs in size from the images before it")
            small = cv2.resize(left.image, (480, round(480 * rows / columns)))
            brightest = np.maximum(brightest, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))
            corners = {name: found for name, frame in frames.items() if (found := board.find(frame.image))}
            if len(corners) < len(frames):
                previous, missed = None, missed + 1
                continue
            view = BoardView(corners, neck.angles(left.stamp, MAX_POSE_AGE) if neck else None)
            if jointless := (jointless + 1) * bool(neck and view.joints is None):
                if stills or jointless > PATIENCE:
                    raise GazeError(f"{options.input}: the neck's joints are not known; give them, or use --fixed")
                continue
            # Two free-running cameras, or a camera and a neck, agree only while nothing moves.
            must_rest = live or (not stills and bool(neck or options.right))
            steady, previous = not must_rest or bool(previous and _moved(previous, view) < STEADY * columns), view
            least = (DUPLICATE if stills else NEW) * columns * different
            if steady and all(_moved(view, other) >= least for other in views[-4 * MAX_VIEWS :]):
                views.append(view)
                wishes = needs(views, (columns, rows))
                if live and not wishes:
                    break
                if live:
                    print(f"View {len(views)}. Still needed: {'; '.join(wishes)}.", file=sys.stderr)
    if not views:
        kind = "ChArUco board" if board.charuco else "checkerboard"
        joints = " with the neck's joints known (or use --fixed)" if neck else ""
        raise GazeError(f"{options.input}: no view of a {kind} of {board.columns}x{board.rows} inner corners{joints}")
    if missed and stills:
        print(f"The board was not found in {missed} of the images.")
    if wishes:
        print(f"Still needed for the best result: {'; '.join(wishes)}.")
    return Gathered(views[:: math.ceil(len(views) / MAX_VIEWS)], sizes, brightest)
