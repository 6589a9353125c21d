"""Which id a face gets: that of somebody who was here before, or a new one."""

import itertools
import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.perception.faces.appearance import Appearance
from nico_gaze.perception.faces.face import Face

RECALL = 900.0  # seconds out of view after which a face is forgotten
MOST_REMEMBERED = 64
PERIOD = 0.6  # seconds between two descriptions of a face that is followed
CUT = 0.93  # the likeness of one frame's strip to the last, below which it may show somebody else
SAME, SURELY_SAME = 0.7, 0.58  # the largest `unlikeness` of one person: at first sight, and on second thoughts
YOUNG = 8  # descriptions, up to which a face may still turn out to be an earlier one
ANYBODY = Appearance(np.ones(1), np.ones(1))


@dataclass(frozen=True)
class Glimpse:
    face: Face  # with the id under which it was followed here, or 0
    is_clear: bool  # or something may hide a part of it
    distance: Callable[[int], float]  # from where the person with an id should be now; under 1 is near


@dataclass
class _Known:
    appearance: Appearance
    first_seen: float
    described: float
    last_seen: float
    strip: Image
    is_unchecked: bool = False  # whether only its place has vouched for it


def _is_cut(before: Image, after: Image) -> bool:
    before, after = (
        cv2.resize(strip, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) for strip in (before, after)
    )
    return bool(cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED)[0, 0] < CUT)


class Recogniser:
    def __init__(self, describes: bool = True) -> None:
        """One that does not describe faces takes them all for alike."""
        self._describes, self._ids = describes, itertools.count(1)
        self._known: dict[int, _Known] = {}

    def forget(self) -> None:
        self._known = {}

    def identify(self, glimpses: Sequence[Glimpse], others: Set[int], shot: Shot) -> list[int]:
        """`others` are the ids of the rest of the faces in view."""
        for id in [id for id, known in self._known.items() if shot.stamp - known.last_seen > RECALL]:
            del self._known[id]
        present = {*others, *(glimpse.face.id for glimpse in glimpses)}
        ids = [glimpse.face.id and self._confirm(glimpse, present, shot) for glimpse in glimpses]
        strangers = [index for index, id in enumerate(ids) if not id]
        if strangers:
            found = self._recall([glimpses[index] for index in strangers], {*others, *ids}, shot)
            for index, id in zip(strangers, found, strict=True):
                ids[index] = id
        for id, glimpse in zip(ids, glimpses, strict=True):
            self._known[id].last_seen, self._known[id].strip = shot.stamp, glimpse.face.strip
        return ids

    def _appearance(self, glimpse: Glimpse, shot: Shot) -> Appearance:
        return Appearance.of(shot.image, shot.lens, glimpse.face.points) if self._describes else ANYBODY

    def _confirm(self, glimpse: Glimpse, present: set[int], shot: Shot) -> int:
        """A face that changes little by little stays the same person, whatever covers it. 0 is somebody else."""
        id = glimpse.face.id
        known = self._known[id]
        is_suspect = known.is_unchecked = known.is_unchecked or _is_cut(known.strip, glimpse.face.strip)
        if not glimpse.is_clear:
            return id
        if not is_suspect and shot.stamp - known.described < PERIOD:
            return id
        appearance = self._appearance(glimpse, shot)
        if is_suspect and known.appearance.unlikeness(appearance) >= SAME:
            return 0
        known.appearance, known.described, known.is_unchecked = known.appearance.joined(appearance), shot.stamp, False
        return self._reconsider(id, present) if known.appearance.sightings <= YOUNG else id

    def _reconsider(self, id: int, present: set[int]) -> int:
        """Somebody who comes back in profile, or blurred, is known only after a moment."""
        young = self._known[id]
        earlier = {
            other: known.appearance.unlikeness(young.appearance)
            for other, known in self._known.items()
            if known.last_seen < young.first_seen and other not in present
        }
        likest = min(earlier, key=earlier.__getitem__, default=None)
        if likest is None or earlier[likest] >= SURELY_SAME:
            return id
        del self._known[id]
        present.add(likest)
        return likest

    def _recall(self, glimpses: Sequence[Glimpse], present: Set[int], shot: Shot) -> list[int]:
        absent = [id for id in self._known if id not in present]
        appearances = [self._appearance(glimpse, shot) for glimpse in glimpses]

        def cost(index: int, id: int) -> float:
            unlikeness, away = self._known[id].appearance.unlikeness(appearances[index]), glimpses[index].distance(id)
            if away < 1 and not glimpses[index].is_clear:
                unlikeness = min(unlikeness, SURELY_SAME)  # for now; it is checked once it shows in full
            return (unlikeness + min(away, 1)) / 2 if unlikeness < SAME else math.inf

        returns, ids = best_pairs(range(len(glimpses)), absent, cost, limit=1), []
        for index, (glimpse, appearance) in enumerate(zip(glimpses, appearances, strict=True)):
            ids.append(absent[returns[index]] if index in returns else next(self._ids))
            known = self._known.setdefault(
                ids[-1], _Known(appearance, shot.stamp, shot.stamp, shot.stamp, glimpse.face.strip)
            )
            known.is_unchecked = index in returns and not glimpse.is_clear
        longest_gone = sorted(set(absent) - set(ids), key=lambda id: self._known[id].last_seen)
        for id in longest_gone[:-MOST_REMEMBERED]:
            del self._known[id]
        return ids
