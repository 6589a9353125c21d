"""Objects that hands carry about.

One camera cannot tell a grasp from a hand that passes. So an object follows a hand only once its colours have left its
place and show in that hand. It goes back when they show in its place again, and no longer where it was put.
"""

import math
from collections import deque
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
LOST = 0.3  # a confidence that is too little to be named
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
    before: Sight | None = None  # the table before that, while it matters
    moved: Target | None = None
    holder: int = 0
    is_put_down: bool = False  # then it is believed to stay, as a listed object is
    seen: float = -math.inf  # since it was moved


def _standing_range(kept: _Kept, viewpoint: Vector, ray: Vector) -> float:
    """How far along the ray it is as high as it stood before."""
    return float((kept.home.position[2] - viewpoint[2]) / ray[2]) if ray[2] < 0 else math.inf


def _in_hand(kept: _Kept, palette: Palette, sight: Sight, hands: Sequence[Hand]) -> tuple[Hand, Vector] | None:
    """The hand in which it shows, and its place there."""
    assert kept.before
    last, viewpoint = (kept.moved or kept.home).position, sight.camera.position
    for hand in sorted(hands, key=lambda hand: math.dist(hand.grip, last)):
        own = palette.without_skin(sight, hand.position)
        ray = own.find_near(sight, kept.before, hand.grip, GRASP, IN_HAND) if own else None
        if ray is not None:
            position = viewpoint + ray * min(math.dist(hand.grip, viewpoint), _standing_range(kept, viewpoint, ray))
            if kept.moved or _across(sight, position, last) > 1.5 * palette.radius:
                return hand, position
    return None


def _on_table(kept: _Kept, palette: Palette, sight: Sight) -> Vector | None:
    """Where it stands, if it shows near its last place."""
    if not (kept.moved and kept.before and sight.shows(kept.moved.position)):
        return None
    ray = palette.find_near(sight, kept.before, kept.moved.position, 2 * GRASP, PRESENT)
    if ray is None or ray[2] >= 0:
        return None
    viewpoint = sight.camera.position
    position = viewpoint + ray * _standing_range(kept, viewpoint, ray)
    is_near = math.dist(position, kept.moved.position) < 2 * (GRASP + kept.moved.doubt)
    return position if is_near and sight.table.holds(position) else None


class Carrying:
    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._earlier: deque[Sight] = deque(maxlen=2)  # one for each `PALETTE_TIME`

    @property
    def moved(self) -> list[Target]:
        return [kept.moved for kept in self._kept.values() if kept.moved]

    def look(self, sight: Sight, hands: Sequence[Hand], objects: Targets, listed: Container[str]) -> list[Hand]:
        """The hands, with what each carries. Only the `listed` objects stay where they are put down.

        The others have a source that finds them again.
        """
        time = sight.shot.time
        if not self._earlier or time - self._earlier[-1].shot.time > PALETTE_TIME:
            self._earlier.append(replace(sight, other=None))
        ids = set(objects.ids)
        self._kept = {id: kept for id, kept in self._kept.items() if id in ids}
        is_covered = np.zeros(len(objects.ids), bool)
        for hand in hands:
            is_covered |= _across(sight, objects.positions, hand.grip) < COVERING
        for index in np.flatnonzero(is_covered):
            if kept := self._kept.get(objects.ids[index]):
                kept.handled, kept.before = time, kept.before or self._earlier[0]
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
        holder = next((hand for hand in hands if hand.id == kept.holder), None)
        home, time, kept.holder = kept.home.position, sight.shot.time, 0
        at_home = palette.share_at(sight, home) if sight.shows(home) else 0.0
        standing = _on_table(kept, palette, sight)
        stands_apart = standing is not None and _across(sight, standing, home) > palette.radius
        if at_home > (PRESENT if kept.moved else ABSENT) and not stands_apart:
            kept.moved = None
        elif standing is not None and not (holder and _across(sight, standing, holder.grip) < palette.radius + GRASP):
            self._move(kept, standing, PUT_DOWN_SIGMA, time)
            kept.is_put_down = True
        elif held := _in_hand(kept, palette, sight, hands):
            hand, position = held
            self._move(kept, position, hand.range_sigma, time)
            kept.holder, kept.is_put_down = hand.id, False
        elif kept.moved and not kept.is_put_down and kept.moved.confidence > LOST and time - kept.seen > LOST_TIME:
            kept.moved = replace(kept.moved, confidence=LOST)

    def _move(self, kept: _Kept, position: Vector, sigma: float, time: float) -> None:
        last, home, kept.seen = kept.moved, kept.home, time
        if not last or last.confidence != home.confidence or math.dist(last.position, position) > LEAST_MOVE:
            kept.moved = replace(home, pose=Pose(home.pose.rotation, position), doubt=sigma, by_sight=True)
