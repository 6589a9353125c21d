"""A person's life as we track it. Evidence builds up over time, so that no single frame decides."""

import math

from nico_gaze.defaults import Word
from nico_gaze.geometry.arrays import Vector
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.ray import smoothing_step
from nico_gaze.scene.clock import USUAL_PERIOD

AWAY_TIME = 2.0  # seconds out of view, after which somebody has gone
GAZE_MOVED, HEAD_TURNED = math.radians(4.5), math.radians(2.5)  # well above the jitter on a picture
SMOOTHING = 0.25  # seconds, so that one bad frame is no movement
STILL_TIME = 3.0  # seconds in view without any movement
IMPOSSIBLE_TIME = 0.5  # seconds for which stereo must have measured an impossible size
LONGEST_FRAME = 0.25  # seconds of that, for which one frame counts


class Status(Word):
    TENTATIVE = "tentative"  # stereo has begun to measure a size that no face has
    CONFIRMED = "confirmed"
    PICTURE = "picture"  # its size is impossible, or it has never moved while somebody beside it has
    AWAY = "away"  # out of view for a moment
    GONE = "gone"


class Movement:
    """Whether a face has ever moved its eyes or turned its head."""

    def __init__(self) -> None:
        self.is_shown = False
        self.watched = 0.0  # seconds without any
        self._first: tuple[Vector, Vector] | None = None
        self._now: tuple[Vector, Vector] | None = None

    def forget_place(self) -> None:
        self._first = self._now = None

    def notice(self, gaze: PersonGaze, elapsed: float) -> None:
        if self.is_shown or not gaze.eyes_are_read:
            return
        seen = gaze.direction, gaze.head_rotation[:, 0]
        if self._first is None or self._now is None:
            self._first = self._now = seen
            return
        elapsed = min(elapsed, 2 * SMOOTHING)
        step = smoothing_step(elapsed, SMOOTHING)
        direction, ahead = (old + step * (new - old) for old, new in zip(self._now, seen, strict=True))
        self._now = direction, ahead
        self.watched += elapsed
        self.is_shown = (
            math.dist(direction, self._first[0]) > GAZE_MOVED or math.dist(ahead, self._first[1]) > HEAD_TURNED
        )


class Life:
    def __init__(self) -> None:
        self.last_seen = -math.inf
        self.movement = Movement()
        self.is_beside_the_living = False  # whether it has been in view with a face that moves
        self._impossible = 0.0  # seconds of impossible sizes, less those of possible ones

    @property
    def is_still(self) -> bool:
        movement = self.movement
        return self.is_beside_the_living and not movement.is_shown and movement.watched >= STILL_TIME

    @property
    def is_impossible(self) -> bool:
        return self._impossible >= IMPOSSIBLE_TIME

    @property
    def is_picture(self) -> bool:
        return self.is_still or self.is_impossible

    def status(self, time: float) -> Status:
        if time > self.last_seen:
            return Status.AWAY if time - self.last_seen < AWAY_TIME else Status.GONE
        if self.is_picture:
            return Status.PICTURE
        return Status.TENTATIVE if self._impossible > 0 else Status.CONFIRMED

    def notice(self, gaze: PersonGaze, is_possible: bool | None, time: float) -> None:
        """`is_possible` is of the size that stereo has measured, or None without that."""
        elapsed = time - self.last_seen if math.isfinite(self.last_seen) else USUAL_PERIOD
        self.last_seen = time
        self.movement.notice(gaze, elapsed)
        weight = min(elapsed, LONGEST_FRAME)
        if is_possible is not None:
            total = self._impossible + (-weight if is_possible else weight)
            self._impossible = min(max(total, -2 * IMPOSSIBLE_TIME), 2 * IMPOSSIBLE_TIME)
        elif 0 < self._impossible < IMPOSSIBLE_TIME:  # a doubt that nothing bears out fades
            self._impossible -= weight
