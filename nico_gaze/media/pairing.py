"""The pairing of two cameras' images."""

import math
from typing import Generic, TypeVar

from nico_gaze.defaults import Camera

MAX_SKEW = 0.05  # seconds between the two images of a pair
PATIENCE = 0.15  # seconds to wait for a partner before one eye carries on alone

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
