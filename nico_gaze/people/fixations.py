"""Cutting one person's gaze into fixations and blinks."""

import math
from dataclasses import dataclass

from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.people.ray import Ray, smoothing_step

DISPERSION = math.radians(4.5)  # from a fixation's mean, or the gaze's sigma if that is more
SMOOTHING = 0.12  # seconds
LIDS_FALL, LIDS_RISE, WHOLE_BLINK = 0.11, 0.15, 0.35  # seconds
CLOSING = 5.0  # times its closure in the fixation, which shows that the lids have dropped
OPEN = 0.001  # the closure of eyes that are plainly open


@dataclass(frozen=True)
class Fixation:
    """A rest of the gaze, as far as it has got. A blink does not end it."""

    number: int = 0
    length: float = 0.0  # seconds since the gaze left the one before
    blinking: bool = False  # whether the lids are falling, shut or rising, so that this frame shows no look


@dataclass
class _Rest:
    """What is kept of the present fixation."""

    total: Vector  # of its directions
    direction: Vector  # smoothed
    up: Vector  # of the head, in its newest frame
    closure: float  # likewise


class Segmenter:
    """Lids that are nearly shut look like a steep look down. Their motion tells the two apart: a blink soon returns."""

    def __init__(self) -> None:
        self._number, self._start = 0, 0.0
        self._stamp = self._shut_at = -math.inf
        self._rest: _Rest | None = None
        self._previous: Ray | None = None
        self._left_at = math.inf  # when the gaze left the fixation, while that may still be a blink
        self._most_closed = 0.0  # since then

    def forget_place(self) -> None:
        self._rest = self._previous = None
        self._stop_waiting()

    def see(self, ray: Ray, up: Vector, stamp: float) -> tuple[Vector, Fixation]:
        """The direction without a fixation's jitter. `up` is toward the top of the head."""
        rest, blinking = self._rest, False
        if not ray.eyes_usable:
            self._shut_at = stamp
        if rest and ray.eyes_usable and math.dist(ray.direction, unit(rest.total)) < max(DISPERSION, ray.sigma.min()):
            step = smoothing_step(stamp - self._stamp, SMOOTHING) if stamp > self._stamp else 1.0
            direction = unit(rest.direction + step * (ray.direction - rest.direction))
            self._rest = _Rest(rest.total + ray.direction, direction, up, ray.closure)
            self._stop_waiting()
        elif not ray.eyes_usable or (stamp > self._stamp and stamp - self._shut_at <= LIDS_RISE):
            blinking = True
            self._stop_waiting()
        else:
            self._left_at, self._most_closed = min(self._left_at, stamp), max(self._most_closed, ray.closure)
            blinking = stamp > self._stamp and (self._is_falling(ray, up, stamp) or self._has_dropped(ray, up, stamp))
            if not blinking:
                self._number, self._start = self._number + 1, self._left_at
                self._rest = _Rest(ray.direction, ray.direction, up, ray.closure)
                self._stop_waiting()
        self._previous, self._stamp = ray, stamp
        direction = self._rest.direction if self._rest and ray.eyes_usable else ray.direction
        return direction, Fixation(self._number, stamp - self._start, blinking)

    def _stop_waiting(self) -> None:
        self._left_at, self._most_closed = math.inf, 0.0

    def _is_falling(self, ray: Ray, up: Vector, stamp: float) -> bool:
        """A fall is waited out if the next frame comes soon enough to show whether the eyes shut."""
        next_frame, previous = stamp + (stamp - self._stamp), self._previous
        if previous is None or not previous.eyes_usable or next_frame - self._left_at > LIDS_FALL:
            return False
        return _falls(previous.direction, ray.direction, up)

    def _has_dropped(self, ray: Ray, up: Vector, stamp: float) -> bool:
        """Lids that nearly shut in a still head are a blink, until they have stayed down for longer than one."""
        rest = self._rest
        if rest is None or stamp - self._left_at >= WHOLE_BLINK or math.dist(up, rest.up) > DISPERSION:
            return False
        return self._most_closed > CLOSING * max(rest.closure, OPEN) and _falls(rest.direction, ray.direction, up)


def _falls(before: Vector, after: Vector, up: Vector) -> bool:
    """Whether the gaze has moved, and more down than aside."""
    step = after - before
    fall = unit(before * (up @ before) - up) @ step
    return bool(fall > max(DISPERSION, math.hypot(*step) / math.sqrt(2)))
