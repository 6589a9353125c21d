"""Objects that hands carry about.

One camera cannot tell a grasp from a hand that passes. So an object follows a hand only once its colours have left its
place and show in that hand, and it goes back as soon as its place shows them again.
"""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.finding.hands.palette import Palette
from nico_gaze.finding.watch import Sight
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.targets import Target, Targets

LARGEST = 0.3  # metres; nobody carries more in one hand
GRASP = 0.04  # metres from the grip to the surface of what it holds
COVERING = 0.1  # metres from the grip, in the picture, within which a hand may hide an object
HANDLED_TIME = 3.0  # seconds after which a hand no longer accounts for an object's going
PALETTES_A_LOOK, PALETTE_TIME = 8, 2.0  # and the seconds after which one is taken anew
PRESENT, ABSENT, IN_HAND = 0.55, 0.25, 0.15  # shares of an object that show
LOST_TIME = 1.0  # seconds
LOST_CONFIDENCE = 0.3  # too little to be named
PUT_DOWN_SIGMA, LEAST_MOVE = 0.015, 0.005  # metres


def _radius(thing: Target) -> float:
    return float(np.median(thing.size)) / 2


def _across(sight: Sight, points: Vector, other: Vector) -> Vector:
    """Metres between them as the picture shows it."""
    rays, offset = unit(points - sight.camera.position + 1e-9), other - sight.camera.position
    return np.linalg.norm(rays - unit(offset), axis=-1) * math.hypot(*offset)


@dataclass
class _Kept:
    """An object in the place that the scene gave it."""

    home: Target
    palette: Palette | None
    taken: float  # when the palette was
    handled: float = -math.inf  # when a hand was last at it
    moved: Target | None = None
    holder: int = 0
    seen: float = -math.inf  # since it was moved


class Carrying:
    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}

    @property
    def moved(self) -> list[Target]:
        return [kept.moved for kept in self._kept.values() if kept.moved]

    def look(self, sight: Sight, hands: Sequence[Hand], objects: Targets, listed: Container[str]) -> list[Hand]:
        """The hands, with what each carries. Only the `listed` objects stay where they are put down.

        The others have a source that finds them again.
        """
        time = sight.shot.time
        ids = set(objects.ids)
        self._kept = {id: kept for id, kept in self._kept.items() if id in ids}
        is_covered = np.zeros(len(objects.ids), bool)
        for hand in hands:
            is_covered |= _across(sight, objects.positions, hand.grip) < COVERING
        for index in np.flatnonzero(is_covered):
            if kept := self._kept.get(objects.ids[index]):
                kept.handled = time
        self._take_palettes(sight, [objects.each[index] for index in np.flatnonzero(~is_covered)])
        for id, kept in self._kept.items():
            if kept.palette and (kept.moved or time - kept.handled < HANDLED_TIME):
                others = {other.holder for other in self._kept.values() if other is not kept}
                self._follow(kept, kept.palette, sight, [hand for hand in hands if hand.id not in others])
            if kept.moved and not kept.holder and id not in listed:
                kept.moved = None
        carried = {kept.holder: id for id, kept in self._kept.items()}
        return [replace(hand, carries=carried.get(hand.id, "")) for hand in hands]

    def _take_palettes(self, sight: Sight, things: Sequence[Target]) -> None:
        time = sight.shot.time

        def age(thing: Target) -> float:
            kept = self._kept.get(thing.id)
            is_busy = kept and (kept.moved or time - kept.handled < HANDLED_TIME)
            return 0.0 if is_busy or max(thing.size) > LARGEST else time - kept.taken if kept else math.inf

        for thing in sorted(things, key=age, reverse=True)[:PALETTES_A_LOOK]:
            if age(thing) > PALETTE_TIME:
                palette = Palette.of(sight, thing.position, _radius(thing)) if sight.shows(thing.position) else None
                self._kept[thing.id] = _Kept(thing, palette, time)

    def _follow(self, kept: _Kept, palette: Palette, sight: Sight, hands: Sequence[Hand]) -> None:
        home, kept.holder = kept.home.position, 0
        at_home = palette.share_at(sight, home) if sight.shows(home) else 0.0
        if at_home > (PRESENT if kept.moved else ABSENT):
            kept.moved = None
        elif not self._find_in_hand(kept, palette, sight, hands) and kept.moved:
            self._find_on_table(kept, kept.moved, palette, sight)

    def _find_in_hand(self, kept: _Kept, palette: Palette, sight: Sight, hands: Sequence[Hand]) -> bool:
        last, viewpoint = (kept.moved or kept.home).position, sight.camera.position
        for hand in sorted(hands, key=lambda hand: math.dist(hand.grip, last)):
            own = palette.without_skin(sight, hand.position)
            ray = own.find_near(sight, hand.grip, GRASP, IN_HAND) if own else None
            if ray is None:
                continue
            position = viewpoint + ray * math.dist(hand.grip, viewpoint)
            if kept.moved or _across(sight, position, kept.home.position) > 1.5 * palette.radius:
                self._move(kept, position, hand.range_sigma, sight.shot.time)
                kept.holder = hand.id
                return True
        return False

    def _find_on_table(self, kept: _Kept, last: Target, palette: Palette, sight: Sight) -> None:
        """It stands as high as it stood before."""
        if not sight.shows(last.position):
            return
        ray, viewpoint = palette.find_near(sight, last.position, 2 * GRASP, PRESENT), sight.camera.position
        if ray is not None and ray[2] < 0:
            position = viewpoint + ray * (kept.home.position[2] - viewpoint[2]) / ray[2]
            if sight.table.holds(position, 0):
                self._move(kept, position, PUT_DOWN_SIGMA, sight.shot.time)
                return
        if sight.shot.time - kept.seen > LOST_TIME and last.confidence > LOST_CONFIDENCE:
            kept.moved = replace(last, confidence=LOST_CONFIDENCE)

    def _move(self, kept: _Kept, position: Vector, sigma: float, time: float) -> None:
        last, home, kept.seen = kept.moved, kept.home, time
        if not last or last.confidence != home.confidence or math.dist(last.position, position) > LEAST_MOVE:
            kept.moved = replace(home, pose=Pose(home.pose.rotation, position), doubt=sigma, by_sight=True)
