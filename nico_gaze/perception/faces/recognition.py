"""A face track's life: whether it is a face, and whose.

A track is tentative until it looks like a face, and confirmed from then on. Out of view it is away, and in the end it
is gone. A face takes the id of a track that is away when the odds are high enough. Those are a prior from the time
away, times the evidence of their looks. All odds here are natural logarithms, so they add.
"""

import itertools
import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.perception.faces.appearance import Appearance, shipped_describer
from nico_gaze.perception.faces.face import Face
from nico_gaze.perception.faces.face_check import face_evidence
from nico_gaze.perception.faces.fit import Fit
from nico_gaze.perception.faces.flat_face import MOST_TURN, Cutout, to_camera

RECALL = 900.0  # seconds away after which a track is gone
MOST_REMEMBERED = 64
PERIOD = 0.6  # seconds between two descriptions of a face that is followed
CUT = 0.95  # the correlation of one frame's strip with the last, below which it may show somebody else
CONTINUOUS = 0.5  # the similarity of the whole face to the last, from which it is the same after all
CLEAR = 0.9  # the mesh's score for a face that is not partly hidden

FACE, NO_FACE = 0.5, -3.0  # the odds of a face that confirm a track, and that make it tentative again
DECISIVE = 5.5  # the evidence of a face from which the detector is not asked too
DETECTOR_LEAST, DETECTOR_UNDECIDED, DETECTOR_WEIGHT = 0.45, 0.57, 40.0  # from its score to odds
FACE_SMOOTHING = 0.3  # the share of the odds of a face that each new picture decides

SURE = 3.0  # the odds that give a face an earlier id: 95%
# The prior odds that a face is somebody who is away.
HIDDEN = 8.0  # a face that is not clear, where one was a moment ago; it is judged again once it is clear
FOLLOWED = 5.0  # a face that has just come out from behind a hand, or turned back
AFTER_A_CUT = 0.8  # a clear face that jumps from one frame to the next, as in an edited film
SOON = 3.3  # nobody changes seats in a few seconds
ELSEWHERE = 1.0  # but a face at another place in the room may well be a bystander's
LATE = 0.0  # it may be anybody
INSTANT, FEW_SECONDS, LONG = 0.5, 6.0, 15.0  # seconds away, for a cut, soon and late
SAME_SEAT = math.radians(22)
PLACE = 6.0  # the odds by which a face is rather the one who was expected there; they decide between lookalikes
PROBATION = 5  # different pictures, during which an earlier id can still be taken back


@dataclass(frozen=True)
class Glimpse:
    face: Face  # with the id under which it was followed here, or 0
    fit: Fit
    cutout: Cutout
    is_crowded: bool  # whether another face overlaps it
    bearing: Vector | None  # from the camera, in the workspace's frame
    distance: Callable[[int], float]  # from where the person with an id should be now; under 1 is near
    detector_score: Callable[[], float]  # it takes a while

    @cached_property
    def appearance(self) -> Appearance:
        return shipped_describer().describe(self.cutout.flat())

    @cached_property
    def is_clear(self) -> bool:
        """Whether its looks can be trusted to say that it is somebody else."""
        return not self.is_crowded and self.fit.score >= CLEAR and to_camera(self.fit.points)[0] > math.cos(MOST_TURN)

    def may_hide(self, id: int) -> bool:
        """Whether it is where that person should be, and too unclear to rule them out."""
        return self.distance(id) < 1 and not self.is_clear


@dataclass
class _Track:
    """Confirmed or away."""

    appearance: Appearance  # since it last came into view
    face_odds: float
    first_seen: float
    last_seen: float
    described: float
    glimpse: Glimpse | None  # the newest, while it is in view
    bearing: Vector | None  # the newest that was known
    before: "_Track | None" = None  # on probation: the track whose id it took, as it was then
    former_id: int = 0  # that it had in this visit, before it was recognised
    is_in_doubt: bool = False  # whether its picture has jumped, or only its place has vouched for it
    has_been_unclear: bool = False  # while in doubt

    @property
    def whole_appearance(self) -> Appearance:
        return self.before.appearance.joined(self.appearance) if self.before else self.appearance

    def settled(self) -> "_Track":
        """With its probation over."""
        first_seen = (self.before or self).first_seen
        return replace(self, appearance=self.whole_appearance, first_seen=first_seen, before=None)


def _has_jumped(last: Glimpse, glimpse: Glimpse) -> bool:
    """The strips across the eyes are quick to compare, but a blink or a quick turn changes them too."""
    before, after = (
        cv2.resize(one.face.strip, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) for one in (last, glimpse)
    )
    if cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED)[0, 0] >= CUT:
        return False
    return bool(last.appearance.own @ glimpse.appearance.own < CONTINUOUS)


def _prior(track: _Track, time: float, glimpse: Glimpse, id: int) -> float:
    seconds_away = time - track.last_seen
    if glimpse.may_hide(id):
        return HIDDEN
    if seconds_away < INSTANT:
        return FOLLOWED if track.has_been_unclear else AFTER_A_CUT
    then, now = track.bearing, glimpse.bearing
    is_elsewhere = then is not None and now is not None and math.dist(then, now) > SAME_SEAT
    return float(np.interp(seconds_away, [FEW_SECONDS, LONG], [ELSEWHERE if is_elsewhere else SOON, LATE]))


class Recogniser:
    """Confirmed tracks have positive ids, and tentative ones negative."""

    def __init__(self, first_id: int = 1) -> None:
        self._ids, self._tentative_ids = itertools.count(first_id), itertools.count(-1, -1)
        self.forget()

    def forget(self) -> None:
        self._tracks: dict[int, _Track] = {}
        self._tentative: dict[int, float] = {}  # their odds of being a face

    def identify(self, glimpses: Sequence[Glimpse], others: Set[int], shot: Shot) -> list[int]:
        """`others` are the ids of the rest of the faces in view."""
        ids = [self._follow(glimpse, shot) if glimpse.face.id > 0 else 0 for glimpse in glimpses]
        odds = {index: self._face_odds(glimpses[index], shot) for index, id in enumerate(ids) if not id}
        arrivals = [index for index in odds if odds[index] >= FACE]
        found = self._admit([(glimpses[index], odds[index]) for index in arrivals], {*others, *ids}, shot)
        for index, id in zip(arrivals, found, strict=True):
            ids[index] = id
        self._tentative = {id: value for id, value in self._tentative.items() if id in others}
        for index in odds.keys() - arrivals:
            ids[index] = min(glimpses[index].face.id, 0) or next(self._tentative_ids)
            self._tentative[ids[index]] = odds[index]
        for id in self._tracks.keys() & {*others, *ids}:
            self._tracks[id].last_seen = shot.time
        ids = [self._reconsider(id, shot.time) if id > 0 else id for id in ids]
        self._drop_the_gone(shot.time)
        return ids

    def former_id(self, id: int) -> int:
        return self._tracks[id].former_id if id > 0 else 0

    def _face_odds(self, glimpse: Glimpse, shot: Shot, earlier: float | None = None) -> float:
        """A mean and not a sum, because one thing's pictures are not independent."""
        evidence = face_evidence(shot.image, shot.lens, glimpse.fit)
        if evidence < DECISIVE:
            second_opinion = DETECTOR_WEIGHT * (max(glimpse.detector_score(), DETECTOR_LEAST) - DETECTOR_UNDECIDED)
            # The detector misses a face that is followed into profile, so it cannot speak against that one.
            evidence += max(second_opinion, 0) if glimpse.face.id > 0 else second_opinion
        earlier = self._tentative.get(glimpse.face.id, earlier)
        return evidence if earlier is None else earlier + FACE_SMOOTHING * (evidence - earlier)

    def _follow(self, glimpse: Glimpse, shot: Shot) -> int:
        """A face that changes little by little keeps its id. 0 sends its track away, and judges the face afresh."""
        id = glimpse.face.id
        track = self._tracks[id]
        last, track.glimpse = track.glimpse or glimpse, glimpse
        track.bearing = track.bearing if glimpse.bearing is None else glimpse.bearing
        track.is_in_doubt = track.is_in_doubt or _has_jumped(last, glimpse)
        if track.is_in_doubt:
            track.has_been_unclear = track.has_been_unclear or not last.is_clear
            return 0 if glimpse.is_clear else id
        if glimpse.is_crowded or shot.time - track.described < PERIOD:
            return id
        track.face_odds = self._face_odds(glimpse, shot, track.face_odds)
        if track.face_odds < NO_FACE:
            return 0
        track.appearance, track.described = track.appearance.joined(glimpse.appearance), shot.time
        if track.before and glimpse.is_clear and SOON + track.before.appearance.evidence(track.appearance) < SURE:
            self._tracks[id], id = track.before, next(self._ids)
            self._tracks[id] = replace(track, before=None, former_id=0)
        elif track.appearance.sightings >= PROBATION:
            self._tracks[id] = track.settled()
        return id

    def _admit(self, arrivals: Sequence[tuple[Glimpse, float]], present: Set[int], shot: Shot) -> list[int]:
        """The ids of faces that were not followed here, each given with its odds of being a face."""
        if not arrivals:
            return []
        away = {id: track.settled() for id, track in self._tracks.items() if id not in present}

        def cost(index: int, id: int) -> float:
            glimpse, track = arrivals[index][0], away[id]
            odds = _prior(track, shot.time, glimpse, id) + track.appearance.evidence(glimpse.appearance)
            return PLACE * min(glimpse.distance(id), 1) - odds if odds >= SURE else math.inf

        returns, ids = best_pairs(range(len(arrivals)), list(away), cost, limit=PLACE), []
        for index, (glimpse, face_odds) in enumerate(arrivals):
            track = _Track(glimpse.appearance, face_odds, shot.time, shot.time, shot.time, glimpse, glimpse.bearing)
            id = list(away)[returns[index]] if index in returns else next(self._ids)
            if id in away:
                track.before = replace(away[id], glimpse=None)
                track.is_in_doubt = glimpse.may_hide(id)
            self._tracks[id] = track
            ids.append(id)
        return ids

    def _reconsider(self, id: int, time: float) -> int:
        """Somebody who came back in profile, blurred or behind a hand is known once more of them has been seen."""
        track = self._tracks[id]
        if track.described != time:
            return id
        track = track.settled()

        def odds_of(earlier: _Track) -> float:
            # Each new picture is another try, so a short absence counts for less than it did at first sight.
            prior = AFTER_A_CUT if track.first_seen - earlier.last_seen < FEW_SECONDS else LATE
            return prior + earlier.whole_appearance.evidence(track.appearance)

        odds = {
            other: odds_of(earlier) for other, earlier in self._tracks.items() if earlier.last_seen < track.first_seen
        }
        likeliest = max(odds, key=odds.__getitem__, default=None)
        if likeliest is None or odds[likeliest] < SURE:
            return id
        del self._tracks[id]
        self._tracks[likeliest] = replace(track, before=self._tracks[likeliest].settled(), former_id=id)
        return likeliest

    def _drop_the_gone(self, time: float) -> None:
        newest_first = sorted(self._tracks.items(), key=lambda item: -item[1].last_seen)[:MOST_REMEMBERED]
        self._tracks = {id: track for id, track in newest_first if time - track.last_seen <= RECALL}
        for track in self._tracks.values():
            if track.last_seen < time:
                track.glimpse = None  # it holds a whole image
