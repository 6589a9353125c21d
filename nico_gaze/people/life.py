"""Telling a living face from a poster: only one of them ever moves its eyes or turns its head."""

import math

from nico_gaze.geometry.arrays import Vector
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.ray import smoothing_step

GAZE_MOVED, HEAD_TURNED = math.radians(4.5), math.radians(2.5)  # well above the jitter on a picture
SMOOTHING = 0.25  # seconds, so that one bad frame is no movement
STILL = 3.0  # seconds in view without any of it


class Life:
    def __init__(self) -> None:
        self.is_shown = False
        self._watched, self._time = 0.0, -math.inf
        self._first: tuple[Vector, Vector] | None = None
        self._now: tuple[Vector, Vector] | None = None

    @property
    def is_doubted(self) -> bool:
        return not self.is_shown and self._watched >= STILL

    def forget_place(self) -> None:
        self._first = self._now = None

    def notice(self, gaze: PersonGaze, time: float) -> None:
        if self.is_shown or not gaze.eyes_are_read:
            return
        elapsed, self._time = min(max(time - self._time, 0), 2 * SMOOTHING), time
        seen = gaze.direction, gaze.head_rotation[:, 0]
        if self._first is None or self._now is None:
            self._first = self._now = seen
            return
        step = smoothing_step(elapsed, SMOOTHING)
        direction, ahead = (old + step * (new - old) for old, new in zip(self._now, seen, strict=True))
        self._now, self._watched = (direction, ahead), self._watched + elapsed
        self.is_shown = (
            math.dist(direction, self._first[0]) > GAZE_MOVED or math.dist(ahead, self._first[1]) > HEAD_TURNED
        )
