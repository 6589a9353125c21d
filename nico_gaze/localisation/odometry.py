"""One camera's turns from frame to frame. While it is still, a frame costs only the probes."""

import math

from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.localisation.flow import STILL_SHARE, Anchor, is_background, strong_corners
from nico_gaze.localisation.foreground import Foreground, outside
from nico_gaze.localisation.probes import Glance
from nico_gaze.localisation.table_edges import TableEdges
from nico_gaze.localisation.thumbnail import WIDTH, Thumbnail
from nico_gaze.localisation.turn import Turn

FRESH_SHARE = 0.7  # of the corners; with fewer left, new ones are chosen
RENEWAL_PERIOD = 1.0  # seconds
GLANCE_TIME = 0.5  # seconds for which a glance stands in for all the corners
WIDE = 0.2 * WIDTH  # the standard deviation of the corners' columns, that no one thing in a room covers
PROBATION = 10.0  # seconds for which new corners in a bare room are taken for a passer-by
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
        self._edges: TableEdges | None = None  # where the corners are few, or in one part of the image
        self._suspect_until = -math.inf
        self.is_misled = False  # whether the corners have moved while the table has not

    @property
    def has_background(self) -> bool:
        return self._anchor is not None

    def drop(self) -> None:
        self._anchor, self._glance, self._chosen_at = None, None, -math.inf
        self._edges, self.is_misled, self._suspect_until = None, False, -math.inf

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
        is_still = followed is not None and followed[0].zoom == 1
        if not is_still and self._edges and (time < self._suspect_until or self._edges.are_still(thumbnail.image)):
            self._anchor, self.is_misled = None, True
            return None
        if followed is None and share < STILL_SHARE:
            anchor = self._anchor
            self.drop()
            raise Vanished(anchor)
        if followed is None:
            self._is_worn = True
            return None
        turn, points = followed
        self._anchor, self._is_worn = Anchor(thumbnail, points), len(points) < FRESH_SHARE * self._chosen
        if is_still:
            return None
        self._edges, self.is_misled = None, False
        return turn

    def is_due(self, time: float) -> bool:
        return self._is_worn or (self._anchor is None and time - self._chosen_at >= RENEWAL_PERIOD)

    def renew(self, thumbnail: Thumbnail, foreground: Foreground, time: float) -> None:
        points = strong_corners(thumbnail, foreground)
        if self._anchor is None and self._chosen_at > -math.inf:  # they have come into a still picture
            self._suspect_until = time + PROBATION
        self._anchor = Anchor(thumbnail, points) if is_background(points) else None
        self._chosen, self._chosen_at, self._is_worn = len(points), time, False
        # Misled, the old edges stay: new ones would let a slow turn creep by.
        if not (self.is_misled and self._edges and self._edges.are_still(thumbnail.image)):
            is_slight = self._anchor is not None and (len(points) < RICH or points[:, 0].std() < WIDE)
            self._edges, self.is_misled = TableEdges(thumbnail, foreground) if is_slight else None, False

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
