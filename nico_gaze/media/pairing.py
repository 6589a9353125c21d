"""The pairing of two cameras' images."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from natsort import natsorted

from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError

MAX_SKEW = 0.05  # seconds between the two images of a pair
PATIENCE = 0.15  # seconds to wait for a partner before one eye carries on alone

SAME_MOMENT = 0.02  # seconds between two recordings' frames that are taken together

T = TypeVar("T")


class Pairer(Generic[T]):
    """Pairs the newest images of two free-running cameras. It holds one image of each at most."""

    def __init__(self) -> None:
        self._waiting: dict[Camera, tuple[T, float]] = {}
        self._stamps: dict[Camera, float] = {}
        self._left_heard = self._last_pair = math.inf
        self._alone: float | None = None  # the stamp of the last image that went out unpaired

    def add(self, camera: Camera, item: T, stamp: float, now: float) -> dict[Camera, T]:
        """What to process now, by camera: a pair, one image, or nothing. `now` is the arrival time."""
        period = abs(stamp - self._stamps.get(camera, math.inf)) or math.inf
        previous_unpaired = camera in self._waiting
        self._stamps[camera], self._waiting[camera] = stamp, (item, stamp)
        self._last_pair = min(self._last_pair, now)
        self._left_heard = now if camera == Camera.LEFT else min(self._left_heard, now)

        if len(self._waiting) == 2:
            (left, left_stamp), (right, right_stamp) = self._waiting[Camera.LEFT], self._waiting[Camera.RIGHT]
            # Over half a period apart, one camera's next image will be the nearer partner.
            if abs(left_stamp - right_stamp) <= min(MAX_SKEW, 0.6 * period):
                self._waiting, self._last_pair = {}, now
                used, self._alone = self._alone, None
                return {} if used in (left_stamp, right_stamp) else {Camera.LEFT: left, Camera.RIGHT: right}
        # The left eye leads when both send images that never pair.
        leads = camera == Camera.LEFT or now - self._left_heard > PATIENCE
        if leads and previous_unpaired and now - self._last_pair > PATIENCE:
            self._alone = stamp
            return {camera: item}
        return {}


def pair_as_live(frames: Iterable[tuple[Camera, Frame, float]]) -> Iterator[dict[Camera, Frame]]:
    """Pairs from (camera, frame, arrival time), as they would have been made live."""
    pairer: Pairer[Frame] = Pairer()
    return filter(None, (pairer.add(camera, frame, frame.stamp, arrival) for camera, frame, arrival in frames))


def pair_by_time(left: Iterable[Frame], right: Iterable[Frame]) -> Iterator[dict[Camera, Frame]]:
    """Each left frame, with the right one of its moment if there is one. After the left's end, the right goes on."""
    rights = iter(right)
    waiting = next(rights, None)
    for frame in left:
        while waiting and waiting.stamp < frame.stamp - SAME_MOMENT:
            waiting = next(rights, None)
        if waiting and waiting.stamp <= frame.stamp + SAME_MOMENT:
            yield {Camera.LEFT: frame, Camera.RIGHT: waiting}
            waiting = next(rights, None)
        else:
            yield {Camera.LEFT: frame}
    while waiting:
        yield {Camera.RIGHT: waiting}
        waiting = next(rights, None)


def _by_number(files: Sequence[Path]) -> dict[int | None, Path]:
    numbers = (re.findall(r"\d+", file.stem) for file in files)
    return {int(found[-1]) if found else None: file for found, file in zip(numbers, files, strict=True)}


def align_by_name(left: Sequence[Path], right: Sequence[Path]) -> tuple[Sequence[Path | None], Sequence[Path | None]]:
    """Two lists in which partners stand at one place: by their names, else their last numbers, else their order."""
    by_name: list[dict] = [{file.stem: file for file in files} for files in (left, right)]
    for lefts, rights in (by_name, map(_by_number, (left, right))):
        are_distinct = (len(lefts), len(rights)) == (len(left), len(right))
        if are_distinct and len(lefts.keys() & rights.keys()) > min(len(left), len(right)) / 2:
            keys = natsorted(lefts | rights)
            return [lefts.get(key) for key in keys], [rights.get(key) for key in keys]
    if len(left) != len(right):
        raise GazeError(
            f"{right[0].parent}: has {len(right)} images and {left[0].parent} has {len(left)}, and their names do not "
            "say which belong together; give partners the same name or number"
        )
    return left, right
