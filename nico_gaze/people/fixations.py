"""Cutting one person's gaze into fixations and blinks."""

import math
from dataclasses import dataclass

from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.people.ray import Ray, smoothing_step
from nico_gaze.perception.gaze.sighting import MOSTLY_EYES

DISPERSION = math.radians(4.5)  # from a fixation's mean, or the gaze's sigma if that is more
SMOOTHING = 0.12  # seconds
LIDS_FALL, LIDS_RISE, WHOLE_BLINK = 0.11, 0.15, 0.3  # seconds
CLOSING = 5.0  # times its closure in the fixation, which shows that the lids have dropped
OPEN = 0.001  # the closure of eyes that are plainly open


@dataclass(frozen=True)
class Fixation:
    """A rest of the gaze, as far as it has got. A blink does not end it."""

    number: int = 0
    length: float = 0.0  # seconds since the gaze left the one before
    blinking: bool = False  # whether the lids are falling, shut or rising, so that this frame shows no look


@dataclass
class _Present:
    """What is kept of the present fixation."""

    total: Vector  # of its directions
    direction: Vector  # smoothed
    dispersion: float
    up: Vector  # of the head, in its newest frame
    closure: float  # likewise
    time: float

    def holds(self, ray: Ray, dispersion: float) -> bool:
        return ray.eyes_usable and math.dist(ray.direction, unit(self.total)) < min(self.dispersion, dispersion)

    def take(self, ray: Ray, up: Vector, time: float, step: float) -> None:
        self.total = self.total + ray.direction
        self.direction = unit(self.direction + step * (ray.direction - self.direction))
        self.up, self.closure, self.time = up, ray.closure, time


class Segmenter:
    """Lids that are nearly shut look like a steep look down. Their motion tells the two apart: a blink soon returns."""

    def __init__(self) -> None:
        self._number, self._start = 0, 0.0
        self._time = self._open_at = self._risen_at = -math.inf
        self._present: _Present | None = None
        self._previous: Ray | None = None
        self._left_at = math.inf  # when the gaze left the fixation, while that may still be a blink
        self._most_closed = 0.0  # since then

    def forget_place(self) -> None:
        self._present = self._previous = None
        self._stop_waiting()

    def see(self, ray: Ray, up: Vector, time: float) -> tuple[Vector, Fixation]:
        """The direction without a fixation's jitter. `up` is toward the top of the head."""
        present, blinking = self._present, False
        dispersion = max(DISPERSION, ray.sigma.min())
        if ray.eyes_usable:
            self._open_at = time
        else:  # a single doubtful frame is not followed by a whole rise of the lids
            self._risen_at = time + min(LIDS_RISE, 2.5 * (time - self._open_at))
        if present and present.holds(ray, dispersion):
            step = smoothing_step(time - self._time, SMOOTHING)
            present.take(ray, up, time, step)
            self._stop_waiting()
        elif not ray.eyes_usable or time <= self._risen_at:
            blinking = True
            self._stop_waiting()
        else:
            self._left_at, self._most_closed = min(self._left_at, time), max(self._most_closed, ray.closure)
            blinking = self._is_falling(ray, up, time) or self._has_dropped(ray, up, time)
            if not blinking:
                self._number, self._start = self._number + 1, self._left_at
                self._present = _Present(ray.direction, ray.direction, dispersion, up, ray.closure, time)
                self._stop_waiting()
        self._previous, self._time = ray, time
        return self._steadied(ray, time), Fixation(self._number, time - self._start, blinking)

    def _steadied(self, ray: Ray, time: float) -> Vector:
        """Moving lids leave the fixation's direction standing, for as long as a blink lasts."""
        present = self._present
        is_held = ray.eyes_usable and present is not None and time - present.time <= WHOLE_BLINK
        return present.direction if present and is_held else ray.direction

    def _stop_waiting(self) -> None:
        self._left_at, self._most_closed = math.inf, 0.0

    def _is_falling(self, ray: Ray, up: Vector, time: float) -> bool:
        """A fall is waited out if the next frame comes soon enough to show whether the eyes shut."""
        next_frame, previous = time + (time - self._time), self._previous
        if previous is None or not previous.eyes_usable or next_frame - self._left_at > LIDS_FALL:
            return False
        return _falls(previous.direction, ray.direction, up)

    def _has_dropped(self, ray: Ray, up: Vector, time: float) -> bool:
        """Lids that nearly shut in a still head are a blink, until they have stayed down for longer than one."""
        present = self._present
        if present is None or time - self._left_at >= WHOLE_BLINK or math.dist(up, present.up) > DISPERSION:
            return False
        may_be_lids = ray.eye_share < MOSTLY_EYES or _falls(present.direction, ray.direction, up)
        return may_be_lids and self._most_closed > CLOSING * max(present.closure, OPEN)


def _falls(before: Vector, after: Vector, up: Vector) -> bool:
    """Whether the gaze has moved, and more down than aside."""
    step = after - before
    fall = unit(before * (up @ before) - up) @ step
    return bool(fall > max(DISPERSION, math.hypot(*step) / math.sqrt(2)))
