"""The face stage: find faces, follow them from frame to frame, and cut out their eyes."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Vector
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.carrying import Carrier
from nico_gaze.perception.faces.face import CameraFaces, Face, describe_face
from nico_gaze.perception.faces.fit import SAME_FACE, Fit, change, offset, overlap
from nico_gaze.perception.faces.flat_face import Cutout
from nico_gaze.perception.faces.recognition import Glimpse, Recogniser
from nico_gaze.perception.gaze.eye_patches import Strip

MAX_FACES = 16
SEARCH_PERIOD_ALONE = 0.2  # seconds to search the whole field when nobody is in view, or somebody was just lost
SEARCH_PERIOD = 1.0
MEMORY = 2.0  # seconds for which a lost face is expected where it was, or was heading
APART = 1.1  # the distance between two faces that do not overlap, in faces
DRIFT_SMOOTHING = 0.4  # seconds; long, because the landmarks of a face that is being covered are dragged along


@dataclass(frozen=True)
class _Track:
    id: int
    view: View
    last_seen: float
    drift: Vector = field(default_factory=lambda: np.zeros(3))  # of the view's axis, a second

    def moved(self, view: View, time: float) -> "_Track":
        elapsed = time - self.last_seen
        surprise = view.rotation[:, 2] - self.view.rotation[:, 2] - self.drift * elapsed
        return _Track(self.id, view, time, self.drift + surprise / (elapsed + DRIFT_SMOOTHING))

    def difference(self, view: View, time: float) -> float:
        """The `change` from this face, had it stopped or gone on."""
        ahead = optical_frame(self.view.rotation[:, 2] + self.drift * (time - self.last_seen))
        return min(change(self.view, view), change(replace(self.view, rotation=ahead), view))


class FaceFinder(Protocol):
    """A face back end. Each camera has its own."""

    follows: bool  # or it searches every frame afresh

    def follow(self, image: Image, lens: Lens, view: View, is_aimed: bool) -> Fit | None:
        """The face that was in `view` a frame ago, or `is_aimed` at now. None leaves it to `search`."""

    def search(
        self, image: Image, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        """The faces in at least the next `share` of the field.

        Those that are not `wanted` may be skipped. Unless they are needed `at_once`, they may come with the next call.
        """

    def detector_score(self, image: Image, lens: Lens, fit: Fit) -> float:
        """How sure its detector is of a face there, from 0 to 1."""


class FaceTracker:
    """Follows the faces in one camera. Those that the recogniser has not confirmed are followed, but not handed on."""

    def __init__(self, finder: FaceFinder, strip: Strip, portraits: bool = False, first_id: int = 1) -> None:
        self._finder, self._strip, self._portraits = finder, strip, portraits
        self._recogniser = Recogniser(first_id)
        self.reset()

    def reset(self) -> None:
        self._tracks: dict[int, _Track] = {}
        self._carriers: dict[int, Carrier] = {}
        self._recogniser.forget()
        self._time = -math.inf

    def track(self, shot: Shot) -> CameraFaces:
        if shot.time - self._time > MEMORY:
            self._tracks, self._carriers = {}, {}
        faces = {id: face for id, carrier in self._carriers.items() if (face := carrier.carry(shot))}
        carried = {id: self._carriers[id].view for id in faces}
        in_view = [track for track in self._tracks.values() if track.last_seen == self._time]
        fits = self._follow([track for track in in_view if track.id not in carried], carried, shot)
        views = carried | {id: fit.view for id, fit in fits.items()}
        newcomers = self._search(shot, list(views.values()), self._share_to_search(views, shot.time))
        found = [*fits.items(), *((0, fit) for fit in newcomers)]
        described = [describe_face(id, fit, shot, self._strip, self._portraits) for id, fit in found]
        everyone = [*(view for id, view in views.items() if id > 0), *(fit.view for fit in newcomers)]
        glimpses = [
            self._glimpse(face, fit, shot, everyone) for (face, _), (_, fit) in zip(described, found, strict=True)
        ]

        self._carriers, views = {id: self._carriers[id] for id in carried}, dict(carried)
        ids = self._recogniser.identify(glimpses, carried.keys(), shot)
        for id, (face, sampler), (_, fit) in zip(ids, described, found, strict=True):
            faces[id], views[id] = replace(face, id=id, former_id=self._recogniser.former_id(id)), fit.view
            if self._finder.follows and not self._portraits:
                self._carriers[id] = Carrier(faces[id], sampler, fit.view, shot)
        self._remember(views, shot.time)
        confirmed = tuple(faces[id] for id in sorted(faces) if id > 0)
        return CameraFaces(shot.camera, shot.stamp, shot.frame_id, shot.lens.trust, confirmed, shot.is_fresh)

    def _glimpse(self, face: Face, fit: Fit, shot: Shot, everyone: Iterable[View]) -> Glimpse:
        return Glimpse(
            face,
            fit,
            Cutout(face, shot.image, shot.lens),
            _is_crowded(fit.view, everyone),
            bearing=None if shot.rotation is None else shot.rotation @ fit.view.rotation[:, 2],
            distance=partial(self._distance, fit.view, shot.time),
            detector_score=partial(self._finder.detector_score, shot.image, shot.lens, fit),
        )

    def _follow(self, tracks: list[_Track], carried: dict[int, View], shot: Shot) -> dict[int, Fit]:
        """If one face has covered another, both tracks are on it: the one that moved less owns it."""
        followed = [(track, fit) for track in tracks if (fit := self._follow_one(track, shot))]
        followed.sort(key=lambda pair: change(pair[0].view, pair[1].view))
        fits: dict[int, Fit] = {}
        for track, fit in followed:
            if _is_new(fit.view, [*carried.values(), *(other.view for other in fits.values())]):
                fits[track.id] = fit
        return fits

    def _follow_one(self, track: _Track, shot: Shot) -> Fit | None:
        carrier = self._carriers.get(track.id)
        if carrier and carrier.is_on_face:
            return self._finder.follow(shot.image, shot.lens, carrier.view, is_aimed=True)
        return self._finder.follow(shot.image, shot.lens, track.view, is_aimed=False)

    def _share_to_search(self, found: Collection[int], time: float) -> float:
        expected = [id for id in self._tracks if id > 0]
        nobody_missing = bool(expected) and all(id in found for id in expected)
        return (time - self._time) / (SEARCH_PERIOD if nobody_missing else SEARCH_PERIOD_ALONE)

    def _search(self, shot: Shot, known: list[View], share: float) -> list[Fit]:
        newcomers: list[Fit] = []

        def wanted(view: View) -> bool:
            taken = known + [fit.view for fit in newcomers]
            return len(taken) < MAX_FACES and _is_new(view, taken)

        at_once = share >= 1 or not known
        for fit in self._finder.search(shot.image, shot.lens, share, at_once, wanted):
            if wanted(fit.view):
                newcomers.append(fit)
        return newcomers

    def _distance(self, view: View, time: float, id: int) -> float:
        track = self._tracks.get(id)
        return track.difference(view, time) / SAME_FACE if track else math.inf

    def _remember(self, views: dict[int, View], time: float) -> None:
        tracks = {id: track for id, track in self._tracks.items() if time - track.last_seen < MEMORY}
        for id, view in views.items():
            earlier = self._tracks.get(id)
            tracks[id] = earlier.moved(view, time) if earlier else _Track(id, view, time)
        self._tracks, self._time = tracks, time


def _is_crowded(view: View, everyone: Iterable[View]) -> bool:
    return any(other is not view and offset(other, view) <= APART for other in everyone)


def _is_new(view: View, others: Iterable[View]) -> bool:
    return not any(overlap(view, other) for other in others)
