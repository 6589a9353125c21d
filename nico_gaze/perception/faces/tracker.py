"""The face stage: find faces, follow them from frame to frame, and cut out their eyes."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image, Vector
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.image_circle import zoom_contradicts
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.face import CameraFaces, describe_face
from nico_gaze.perception.faces.fit import SAME_FACE, Fit, change, overlap
from nico_gaze.perception.gaze.eye_patches import Strip

USUAL_PERIOD = 1 / 30  # seconds that a frame stands for when its stamp has not moved on
MAX_FACES = 16
SEARCH_PERIOD_ALONE = 0.2  # seconds to search the whole field when nobody is in view, or somebody was just lost
SEARCH_PERIOD = 1.0
MEMORY = 2.0  # seconds for which a face that comes back where it was, or was heading, keeps its id
DRIFT_SMOOTHING = 0.4  # seconds; long, because the landmarks of a face that is being covered are dragged along


@dataclass(frozen=True)
class _Track:
    id: int
    view: View
    last_seen: float
    drift: Vector = field(default_factory=lambda: np.zeros(3))  # of the view's axis, a second

    def moved(self, view: View, stamp: float) -> "_Track":
        elapsed = stamp - self.last_seen
        surprise = view.rotation[:, 2] - self.view.rotation[:, 2] - self.drift * elapsed
        return _Track(self.id, view, stamp, self.drift + surprise / (elapsed + DRIFT_SMOOTHING))

    def difference(self, view: View, stamp: float) -> float:
        """The `change` from this face, had it stopped or gone on."""
        ahead = optical_frame(self.view.rotation[:, 2] + self.drift * (stamp - self.last_seen))
        return min(change(self.view, view), change(replace(self.view, rotation=ahead), view))


class FaceFinder(Protocol):
    """A face back end. Each camera has its own."""

    def follow(self, image: Image, lens: Lens, view: View) -> Fit | None:
        """The face that was in `view` a frame ago. None leaves it to `search`."""

    def search(
        self, image: Image, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        """The faces in at least the next `share` of the field.

        Those that are not `wanted` may be skipped. Unless they are needed `at_once`, they may come with the next call.
        """


class FaceTracker:
    """Follows the faces in one camera."""

    def __init__(self, finder: FaceFinder, strip: Strip, portraits: bool = False) -> None:
        self._finder, self._strip, self._portraits = finder, strip, portraits
        self._ids = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        self._tracks: dict[int, _Track] = {}
        self._stamp = -math.inf

    def track(self, shot: Shot) -> CameraFaces:
        if not 0 <= shot.stamp - self._stamp <= MEMORY:
            self.reset()
        in_view = [track for track in self._tracks.values() if track.last_seen == self._stamp]
        fits = self._follow(in_view, shot)
        newcomers = self._search(shot, list(fits.values()), self._share_to_search(in_view, fits, shot.stamp))
        fits |= self._identify(newcomers, fits, shot.stamp)
        self._remember(fits, shot.stamp)

        faces = tuple(describe_face(id, fits[id], shot, self._strip, self._portraits) for id in sorted(fits))
        trust = Trust.CONTRADICTED if zoom_contradicts(shot.image, shot.lens) else shot.lens.trust
        return CameraFaces(shot.camera, shot.stamp, shot.frame_id, trust, faces)

    def _follow(self, tracks: list[_Track], shot: Shot) -> dict[int, Fit]:
        """If one face has covered another, both tracks are on it: the one that moved less owns it."""
        followed = [(track, fit) for track in tracks if (fit := self._finder.follow(shot.image, shot.lens, track.view))]
        followed.sort(key=lambda pair: change(pair[0].view, pair[1].view))
        fits: dict[int, Fit] = {}
        for track, fit in followed:
            if _is_new(fit.view, fits.values()):
                fits[track.id] = fit
        return fits

    def _share_to_search(self, in_view: list[_Track], fits: dict[int, Fit], stamp: float) -> float:
        # The largest face is probably the primary person's, whom nobody else should stand in for.
        largest = min(in_view, key=lambda track: track.view.focal, default=None)
        if largest and largest.id not in fits:
            return 1.0
        elapsed = stamp - self._stamp if stamp > self._stamp else USUAL_PERIOD
        nobody_missing = bool(fits) and len(fits) == len(self._tracks)
        return elapsed / (SEARCH_PERIOD if nobody_missing else SEARCH_PERIOD_ALONE)

    def _search(self, shot: Shot, known: list[Fit], share: float) -> list[Fit]:
        newcomers: list[Fit] = []

        def wanted(view: View) -> bool:
            return len(known) + len(newcomers) < MAX_FACES and _is_new(view, known + newcomers)

        at_once = share >= 1 or not known
        for fit in self._finder.search(shot.image, shot.lens, share, at_once, wanted):
            if wanted(fit.view):
                newcomers.append(fit)
        return newcomers

    def _identify(self, newcomers: list[Fit], known: dict[int, Fit], stamp: float) -> dict[int, Fit]:
        """A newcomer may be a face that was lost."""
        lost = [track for track in self._tracks.values() if track.id not in known]
        returns = best_pairs(newcomers, lost, lambda fit, track: track.difference(fit.view, stamp), SAME_FACE)
        return {
            lost[returns[index]].id if index in returns else next(self._ids): fit for index, fit in enumerate(newcomers)
        }

    def _remember(self, fits: dict[int, Fit], stamp: float) -> None:
        tracks = {id: track for id, track in self._tracks.items() if stamp - track.last_seen < MEMORY}
        for id, fit in fits.items():
            earlier = self._tracks.get(id)
            tracks[id] = earlier.moved(fit.view, stamp) if earlier else _Track(id, fit.view, stamp)
        self._tracks, self._stamp = tracks, stamp


def _is_new(view: View, fits: Iterable[Fit]) -> bool:
    return not any(overlap(view, fit.view) for fit in fits)
