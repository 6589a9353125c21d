"""One object between searches: followed while it shows, remembered while it is hidden, and dropped when it has gone."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from nico_gaze.capture import Capture, Shot
from nico_gaze.finding.likeness import Likeness
from nico_gaze.finding.table_views import table_views
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.placing import Outline, Place, held, in_stereo, standing
from nico_gaze.scene.targets import UPRIGHT, Kind, Target
from nico_gaze.scene.workspace import Table, Thing

AT_REST, MISSING = 0.2, 0.4  # seconds between two looks at an object that rests, and at one that has long been missing
FRESHLY = 1.0  # seconds after which a missing object counts as long missing
EMPTY_TIME = 0.5  # seconds for which its place must be bare
DOUBT_STEP, MOST_DOUBT = 0.01, 0.08  # metres; the doubt grows with the root of the seconds out of sight
LIFTED = 1.15  # times its own size, that it would have if it stood on the table
OVERVIEW, GUESSES = 160, 3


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
    def __init__(self, id: str, thing: Thing, outline: Outline, place: Place, sight: Sight, follows: bool) -> None:
        """One that does not follow its object only tells whether it is still there."""
        self.id, self._thing, self._follows = id, thing, follows
        self._likeness = Likeness(outline, sight.shot, sight.camera)
        self._size = thing.size if "size" in thing.model_fields_set or not follows else place.size
        self.place = (self._measure(outline, sight) if follows else None) or place
        self._radius = outline.radius * math.dist(self.place.position, outline.viewpoint)  # metres
        self._seen = self._looked = self._moved = sight.shot.stamp
        self._empty_since = math.inf

    @property
    def is_seen(self) -> bool:
        return self._seen == self._looked

    @property
    def target(self) -> Target | None:
        if self._looked - self._empty_since >= EMPTY_TIME:
            return None
        lapse = min(DOUBT_STEP * math.floor(2 * math.sqrt(self._looked - self._seen)), MOST_DOUBT)
        pose, doubt = Pose(UPRIGHT, self.place.position), math.hypot(self.place.doubt, lapse)
        return Target(self.id, Kind.OBJECT, pose, self._size, doubt, self._thing.group, by_sight=True)

    def outline(self, sight: Sight) -> Outline:
        return seen_from(sight.camera.position, self._likeness.outline, self.place.position)

    def is_due(self, stamp: float) -> bool:
        is_lively = stamp - self._moved < AT_REST or (not self.is_seen and stamp - self._seen < FRESHLY)
        return (is_lively and self._follows) or stamp - self._looked >= (AT_REST if self.is_seen else MISSING)

    def look(self, sight: Sight, others: Iterable[Outline]) -> None:
        """`others` are the objects that are in plain sight, and so cannot be this one."""
        shot, camera, outline = sight.shot, sight.camera, self.outline(sight)
        self._looked, in_view = shot.stamp, sight.shows(self.place.position)
        if in_view and self._likeness.is_unchanged(outline, shot, camera):
            self._seen, self._empty_since = shot.stamp, math.inf
        elif not (self._follows and (in_view or self._empty_since < math.inf) and self._follow(outline, sight, others)):
            if in_view and self._likeness.is_empty(outline, shot, camera):
                self._empty_since = min(self._empty_since, shot.stamp)
            elif self.target:
                self._empty_since = math.inf

    def _follow(self, last: Outline, sight: Sight, others: Iterable[Outline]) -> bool:
        others = list(others)
        for guess in self._guesses(last, sight):
            match = self._likeness.find_near(guess, sight.shot, sight.camera)
            if match is None or any(math.dist(match[0].direction, other.direction) < other.radius for other in others):
                continue
            outline = match[0]
            if place := self._measure(outline, sight) or self._judge(outline, sight):
                has_moved = math.dist(outline.direction, last.direction) > last.radius / 8
                if has_moved:
                    self.place, self._moved = place, sight.shot.stamp
                self._likeness.rest_at(outline if has_moved else last, sight.shot, sight.camera)
                self._seen, self._empty_since = sight.shot.stamp, math.inf
                return True
        return False

    def _guesses(self, last: Outline, sight: Sight) -> Iterator[Outline]:
        """Where it was, and then wherever the table has its colour."""
        yield last
        spots = []
        for view in table_views(sight.table, sight.camera, sight.shot.lens, OVERVIEW):
            picture = cv2.blur(view.sample(sight.shot.image, sight.shot.lens), (3, 3))
            differences = np.linalg.norm(picture - self._likeness.colour, axis=2)
            _, _, sizes, centres = cv2.connectedComponentsWithStats(
                (differences < self._likeness.contrast / 3).view(np.uint8)
            )
            expected = math.pi * (last.radius * view.focal) ** 2
            for area, centre in zip(sizes[1:, cv2.CC_STAT_AREA], centres[1:], strict=True):
                spots.append((abs(math.log(2 * area / expected)), unit(sight.camera.rotation @ view.rays(centre))))
        for misfit, direction in sorted(spots, key=lambda spot: spot[0])[:GUESSES]:
            height = sight.camera.position[2] - self._size[2] / 2
            on_table = sight.camera.position + direction * height / max(-direction[2], 1e-3)
            scale = self._radius / math.dist(on_table, sight.camera.position) / last.radius
            if misfit < 2.5 and sight.table.holds(on_table):
                yield Outline(last.viewpoint, direction, last.half_width * scale, last.half_height * scale)
            if misfit < 1:
                yield replace(last, direction=direction)

    def _judge(self, outline: Outline, sight: Sight) -> Place | None:
        """With one camera: something that would have to have grown in order to stand there has been lifted."""
        place = standing(outline, sight.table)
        if place and outline.radius * math.dist(place.position, outline.viewpoint) < LIFTED * self._radius:
            return place
        return held(outline, sight.table, self._radius)

    def _measure(self, outline: Outline, sight: Sight) -> Place | None:
        on_table = standing(outline, sight.table)
        guess = on_table or held(outline, sight.table)
        if sight.other is None or guess is None:
            return None
        shot, camera = sight.other
        match = self._likeness.find_near(seen_from(camera.position, outline, guess.position), shot, camera)
        place = match and in_stereo(outline, camera.position, match[0].direction)
        if place and on_table and math.dist(place.position, on_table.position) < 3 * place.doubt:
            return on_table  # the table is the better guide to what stands on it
        return place if place and sight.table.holds(place.position, 0.25) else None
