"""Following the hands in one camera. A hand around which nothing has changed costs nothing."""

import math
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Numbers, RotationMatrix
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.hands.fit import OTHER_VIEWS, PLAUSIBLE, HandFit, fit_hand, with_index_found
from nico_gaze.perception.hands.models import VIEW_SIZE, HandLandmarks, PalmDetector
from nico_gaze.perception.hands.motion import Motion, eccentricity
from nico_gaze.perception.hands.posture import index_is_out
from nico_gaze.perception.hands.search import HandSearch

MOST_HANDS = 4
FOUND = 0.85  # the landmarks' score for a new hand
# Tiles a second: while a hand has just been lost, while fewer than two are in view, and otherwise.
LOST_RATE, USUAL_RATE, BUSY_RATE = 12.0, 6.0, 2.0
LEAST_MOTION = 3  # changed cells
SETTLING = 2  # looks for which a hand that has stopped is still searched for a finger that points
MEMORY = 0.6  # seconds for which a hand that was lost gets its id back
FARTHEST = 2.0  # metres; beyond, a hand is at no table of ours


@dataclass(frozen=True)
class HandTrack:
    id: int
    fit: HandFit
    time: float  # when it was last seen
    still_looks: int = 0  # since anything changed around it


def _apart(a: View, b: View) -> float:
    """In widths of the wider one."""
    return math.dist(a.rotation[:, 2], b.rotation[:, 2]) * min(a.focal, b.focal) / VIEW_SIZE


def _is_same(a: HandFit, b: HandFit) -> bool:
    return _apart(a.view, b.view) < 0.2


class HandTracker:
    def __init__(self, detector: PalmDetector, landmarks: HandLandmarks) -> None:
        self._detector, self._landmarks = detector, landmarks
        self._ids, self._attempts = count(1), count()
        self.reset()

    def reset(self) -> None:
        self._lens: Lens | None = None
        self._rotation: RotationMatrix | None = None
        self._tracks: list[HandTrack] = []  # also those that were lost lately
        self._time = -math.inf
        self._credit = 0.0  # the part of a tile that is due

    def update(self, shot: Shot) -> list[HandTrack]:
        """The hands in view. The first image is searched all over."""
        if shot.lens != self._lens:
            self._lens, self._motion = shot.lens, Motion(shot.lens)
            self._search = HandSearch(self._detector, shot.lens, self._motion.rays)
        self._turn_with_camera(shot)
        changed = self._motion.changed_cells(shot.image)
        seen: list[HandTrack] = []
        for track in self._tracks:
            followed = self._follow(track, shot, changed) if track.time == self._time else None
            if followed and not any(_is_same(followed.fit, other.fit) for other in seen):
                seen.append(followed)
        for track in seen:
            changed = changed[eccentricity(self._motion.rays[changed], track.fit.view) > 1]
        self._search.notice(changed)
        seen = self._with_new(seen, shot)
        ids = {track.id for track in seen}
        self._tracks = seen + [one for one in self._tracks if one.id not in ids and shot.time - one.time < MEMORY]
        self._time = shot.time
        return seen

    def _turn_with_camera(self, shot: Shot) -> None:
        before, self._rotation = self._rotation, shot.rotation
        if before is None or shot.rotation is None or np.array_equal(before, shot.rotation):
            return
        turn = shot.rotation.T @ before
        for index, track in enumerate(self._tracks):
            view = replace(track.fit.view, rotation=turn @ track.fit.view.rotation)
            self._tracks[index] = replace(track, fit=HandFit(track.fit.joints @ turn.T, track.fit.score, view))

    def _follow(self, track: HandTrack, shot: Shot, changed: Numbers) -> HandTrack | None:
        view = track.fit.view
        has_moved = np.count_nonzero(eccentricity(self._motion.rays[changed], view) < 1) >= LEAST_MOTION
        track = replace(track, time=shot.time, still_looks=0 if has_moved else track.still_looks + 1)
        if track.still_looks > (0 if index_is_out(track.fit.joints) > 0.5 else SETTLING):
            return track
        fit = fit_hand(self._landmarks, shot.image, shot.lens, view, passes=2)
        if fit.score < PLAUSIBLE and (guess := self._search.aim_again(shot.image, shot.lens, view)):
            fit = fit_hand(self._landmarks, shot.image, shot.lens, guess, passes=2)
        if fit.score < PLAUSIBLE:
            return None
        attempts = islice(self._attempts, 2 if track.still_looks else 1)
        return replace(track, fit=with_index_found(self._landmarks, shot.image, shot.lens, fit, attempts))

    def _with_new(self, followed: list[HandTrack], shot: Shot) -> list[HandTrack]:
        seen, tried = list(followed), [track.fit.view for track in followed]
        rate = LOST_RATE if len(seen) < len(self._tracks) else USUAL_RATE if len(seen) < 2 else BUSY_RATE
        tiles, self._credit = divmod(self._credit + min(shot.time - self._time, 60) * rate, 1)
        for guess in self._search.search(shot.image, int(tiles)) if len(seen) < MOST_HANDS else ():
            if len(seen) == MOST_HANDS or any(_apart(guess, view) < 0.2 for view in tried):
                continue
            fit = fit_hand(self._landmarks, shot.image, shot.lens, guess, passes=3)
            is_hand = fit.score >= FOUND and np.linalg.norm(fit.joints[0]) < FARTHEST
            if is_hand and not any(_is_same(fit, other.fit) for other in seen):
                fit = with_index_found(self._landmarks, shot.image, shot.lens, fit, range(len(OTHER_VIEWS)))
                seen.append(HandTrack(self._id_for(fit, seen), fit, shot.time))
                tried.append(fit.view)
        return seen

    def _id_for(self, fit: HandFit, seen: list[HandTrack]) -> int:
        taken = {track.id for track in seen}
        lost = {track.id: _apart(fit.view, track.fit.view) for track in self._tracks if track.id not in taken}
        nearest = min(lost, key=lost.__getitem__, default=0)
        return nearest if nearest and lost[nearest] < 1 else next(self._ids)
