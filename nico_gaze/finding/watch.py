"""One object between searches: followed while it shows, remembered while it is hidden, and dropped when it has gone.

A small picture cannot tell a red mug from a red can. So it follows an object step by step, and never across the table.
"""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from nico_gaze.capture import Capture, Shot
from nico_gaze.finding.likeness import Likeness
from nico_gaze.geometry.arrays import Numbers, Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.placing import Outline, Place, held, in_stereo, standing
from nico_gaze.scene.targets import UPRIGHT, Kind, Target
from nico_gaze.scene.workspace import Table, Thing

AT_REST, MISSING = 0.2, 0.4  # seconds between two looks at an object that rests, and at one that has long been missing
FRESHLY = 1.0  # seconds after which a missing object counts as long missing
EMPTY_TIME = 0.5  # seconds for which its place must be bare
DOUBT_STEP, MOST_DOUBT = 0.01, 0.08  # metres; the doubt grows with the root of the seconds out of sight
STILL_BEHIND = 0.6  # the probability that an object is only hidden by another one in its place
LIFTED = 1.15  # times its own size, that it would have if it stood on the table


@dataclass(frozen=True)
class Sight:
    """A capture's images with their cameras' poses."""

    shot: Shot
    camera: Pose
    table: Table
    other: tuple[Shot, Pose] | None

    @classmethod
    def of(cls, capture: Capture, table: Table) -> "Sight | None":
        placed = [(shot, capture.poses.known[shot.camera]) for shot in capture.shots if shot.is_believed(capture.poses)]
        return cls(*placed[0], table, placed[1] if placed[1:] else None) if placed else None

    def shows(self, point: Vector) -> bool:
        return bool(self.shot.lens.sees(self.camera.inverse().apply(point)))


def seen_from(viewpoint: Vector, outline: Outline, position: Vector) -> Outline:
    scale = math.dist(position, outline.viewpoint) / math.dist(position, viewpoint)
    return Outline(viewpoint, unit(position - viewpoint), outline.half_width * scale, outline.half_height * scale)


class Watch:
    def __init__(
        self, id: str, thing: Thing | None, outline: Outline, place: Place, sight: Sight, follows: bool
    ) -> None:
        """An unnamed one has no id and no `thing`. One that does not follow only tells whether it is still there."""
        self._follows, self._measured_size = follows, place.size
        self.describe(id, thing)
        self._likeness = Likeness(outline, sight.shot, sight.camera)
        self.place = (self._measure(outline, sight) if follows else None) or place
        self._radius = outline.radius * math.dist(self.place.position, outline.viewpoint)  # metres
        self.first_seen = self.seen = self._looked = self._moved = sight.shot.time
        self._empty_since = math.inf
        self.confidence = 1.0
        self.disturbed = -math.inf  # when it was last lost, or followed by its picture
        self._is_displaced = False
        self.confirm()

    def describe(self, id: str, thing: Thing | None) -> None:
        self.id, self._group = id, thing.group if thing else ""
        self._size = thing.size if thing and "size" in thing.model_fields_set else self._measured_size

    def confirm(self) -> None:
        """A search has shown that it is still the same object."""
        self._confirmed = self.place, copy(self._likeness), self.seen
        self.is_confirmed = True

    def revert(self) -> None:
        """A search has shown that it has followed another thing. It is lost, where it was last confirmed."""
        self.place, self._likeness, self.seen = self._confirmed
        self.confirm()
        self.displace()

    def displace(self) -> None:
        """Another thing is in its place. Until its own picture is back, it follows nothing, and its name is unsure."""
        self._is_displaced = True

    @property
    def is_seen(self) -> bool:
        return self.seen == self._looked

    @property
    def target(self) -> Target | None:
        if self._looked - self._empty_since >= EMPTY_TIME:
            return None
        lapse = min(DOUBT_STEP * math.floor(2 * math.sqrt(self._looked - self.seen)), MOST_DOUBT)
        pose, doubt = Pose(UPRIGHT, self.place.position), math.hypot(self.place.doubt, lapse)
        kind = Kind.OBJECT if self.id else Kind.UNNAMED
        confidence = self.confidence * (STILL_BEHIND if self._is_displaced else 1)
        return Target(self.id, kind, pose, self._size, doubt, self._group, by_sight=True, confidence=confidence)

    def outline(self, sight: Sight) -> Outline:
        return seen_from(sight.camera.position, self._likeness.outline, self.place.position)

    def is_due(self, time: float) -> bool:
        is_lively = time - self._moved < AT_REST or (not self.is_seen and time - self.seen < FRESHLY)
        return (is_lively and self._follows) or time - self._looked >= (AT_REST if self.is_seen else MISSING)

    def awaits_search(self, time: float, colours: Numbers) -> bool:
        """Whether it is lost or has come to rest unconfirmed, and its own colour is among those that are new."""
        has_come_to_rest = not self.is_confirmed and time - self.disturbed >= AT_REST
        differences = np.linalg.norm(colours - self._likeness.colour, axis=1)
        return (has_come_to_rest or not self.is_seen) and bool((differences < self._likeness.contrast / 2).any())

    def look(self, sight: Sight, others: Iterable[Outline]) -> None:
        """`others` are the objects that are in plain sight, and so cannot be this one."""
        shot, camera, outline = sight.shot, sight.camera, self.outline(sight)
        in_view, was_seen = sight.shows(self.place.position), self.is_seen
        self._looked = shot.time
        if in_view and self._likeness.is_unchanged(outline, shot, camera):
            self.seen, self._empty_since = shot.time, math.inf
            self._is_displaced = False
        elif in_view and self._follows and not self._is_displaced and self._follow(outline, sight, others):
            self.seen, self._empty_since = shot.time, math.inf
            self.disturbed, self.is_confirmed = shot.time, False
        elif in_view and self._likeness.is_empty(outline, shot, camera):
            self._empty_since = min(self._empty_since, shot.time)
        elif self.target:
            self._empty_since = math.inf
        if was_seen and not self.is_seen:
            self.disturbed = shot.time

    def _follow(self, last: Outline, sight: Sight, others: Iterable[Outline]) -> bool:
        outline = self._likeness.find_near(last, sight.shot, sight.camera)
        if outline is None or self._likeness.was_there(last, outline, sight.shot, sight.camera):
            return False
        if any(math.dist(outline.direction, other.direction) < other.radius for other in others):
            return False
        place = self._measure(outline, sight) or self.judge(outline, sight, LIFTED)
        if place is None:
            return False
        has_moved = math.dist(outline.direction, last.direction) > last.radius / 8
        if has_moved:
            self.place, self._moved = place, sight.shot.time
        self._likeness.rest_at(outline if has_moved else last, sight.shot, sight.camera)
        return True

    def judge(self, outline: Outline, sight: Sight, growth: float) -> Place | None:
        """With one camera: something that would have to have grown in order to stand there has been lifted."""
        place = standing(outline, sight.table)
        if place and outline.radius * math.dist(place.position, outline.viewpoint) < growth * self._radius:
            return place
        return held(outline, sight.table, self._radius)

    def _measure(self, outline: Outline, sight: Sight) -> Place | None:
        on_table = standing(outline, sight.table)
        guess = on_table or held(outline, sight.table)
        if sight.other is None or guess is None:
            return None
        shot, camera = sight.other
        match = self._likeness.find_near(seen_from(camera.position, outline, guess.position), shot, camera)
        place = match and in_stereo(outline, camera.position, match.direction)
        if place and on_table and math.dist(place.position, on_table.position) < 3 * place.doubt:
            return on_table  # the table is the better guide to what stands on it
        return place if place and sight.table.holds(place.position, 0.25) else None


def look_at(due: Iterable[Watch], watches: Sequence[Watch], sight: Sight) -> None:
    for watch in due:
        watch.look(sight, (other.outline(sight) for other in watches if other is not watch and other.is_seen))
