"""One camera's turns from frame to frame. While it is still, a frame costs only the probes."""

import math

from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.localisation.flow import STILL_SHARE, Anchor, is_background, strong_corners
from nico_gaze.localisation.foreground import Foreground, outside
from nico_gaze.localisation.probes import Glance
from nico_gaze.localisation.thumbnail import Thumbnail
from nico_gaze.localisation.turn import Turn

FRESH_SHARE = 0.7  # of the corners; with fewer left, new ones are chosen
RENEWAL_PERIOD = 1.0  # seconds
GLANCE_TIME = 0.5  # seconds for which a glance stands in for all the corners
RICH = 20  # corners


class Vanished(Exception):
    """The background can no longer be followed."""

    def __init__(self, anchor: Anchor) -> None:
        self.anchor = anchor


class Odometry:
    def __init__(self) -> None:
        self._anchor: Anchor | None = None
        self._chosen, self._chosen_at = 0, -math.inf  # how many corners, and when
        self._is_worn = False
        self._glance: Glance | None = None
        self._glance_until = -math.inf

    @property
    def has_background(self) -> bool:
        return self._anchor is not None

    def drop(self) -> None:
        self._anchor, self._glance, self._chosen_at = None, None, -math.inf

    def step(self, thumbnail: Thumbnail, lens: Lens, time: float) -> Turn | None:
        """The turn since the last step, or None if there has been none."""
        if self._anchor is None:
            return None
        if time < self._glance_until and self._glance and self._glance.is_unchanged(thumbnail.image):
            return None
        share, self._glance = self._anchor.held(thumbnail.image), None
        if share >= FRESH_SHARE or (share >= STILL_SHARE and time - self._chosen_at < RENEWAL_PERIOD):
            self._glance, self._glance_until = self._anchor.probes.glance(thumbnail.image), time + GLANCE_TIME
            return None
        # Also before a renewal, so that a creeping camera does not pass for a changing room.
        followed = self._anchor.follow(thumbnail, lens)
        if followed is None and share < STILL_SHARE:
            anchor = self._anchor
            self.drop()
            raise Vanished(anchor)
        if followed is None:
            self._is_worn = True
            return None
        turn, points = followed
        self._anchor, self._is_worn = Anchor(thumbnail, points), len(points) < FRESH_SHARE * self._chosen
        return None if turn.zoom == 1 else turn

    def is_due(self, time: float) -> bool:
        return self._is_worn or (self._anchor is None and time - self._chosen_at >= RENEWAL_PERIOD)

    def renew(self, thumbnail: Thumbnail, foreground: Foreground, time: float) -> None:
        points = strong_corners(thumbnail, foreground)
        self._anchor = Anchor(thumbnail, points) if is_background(points) else None
        self._chosen, self._chosen_at, self._is_worn = len(points), time, False

    def leave_out(self, people: Numbers, thumbnail: Thumbnail) -> None:
        """Corners that people have come to cover."""
        if self._anchor is None:
            return
        are_clear = outside(people, thumbnail.to_image(self._anchor.points))
        if not are_clear.all():
            self._anchor.keep(are_clear)
            self._is_worn = len(self._anchor.points) < FRESH_SHARE * self._chosen or not is_background(
                self._anchor.points
            )
