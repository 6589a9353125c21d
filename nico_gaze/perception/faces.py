"""The face stage: find faces, follow them from frame to frame, and cut out their eyes."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from nico_gaze.geometry.directions import Array, optical_frame
from nico_gaze.geometry.image_circle import zoom_contradicts
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.eye_patches import Strip, outline_centres
from nico_gaze.perception.face_fit import SAME_FACE, Fit, change, overlap
from nico_gaze.perception.face_shape import EYE_DISTANCE, average_face
from nico_gaze.perception.landmarks import EYE_OUTLINES, eye_points, level_frame, portrait_view

MAX_FACES = 16
SEARCH_PERIOD_ALONE = 0.2  # seconds to search the whole field when nobody is in view, or somebody was just lost
SEARCH_PERIOD = 1.0
MEMORY = 2.0  # seconds for which a face that comes back where it was, or was heading, keeps its id
DRIFT_SMOOTHING = 0.4  # seconds; long, because the landmarks of a face that is being covered are dragged along


@dataclass(frozen=True)
class Face:
    id: int  # within one camera
    score: float  # how sure the back end is of its landmarks
    points: Array  # (468, 3) in the camera's optical frame, up to scale
    strip: Array  # BGR picture across the eyes
    strip_view: View
    strip_scale: float  # its pixels a metre, for a face of average size
    eye_pixels: float  # between the pupils in the raw image, if the face were frontal
    eye_places: Array  # of both eyes in the raw image, as fractions of its size
    portrait: Array | None = None  # through `portrait_view`, for a head pose back end that reads pictures

    @property
    def eye_outlines(self) -> Array:
        """In the strip."""
        return self.strip_view.pixels(self.points[EYE_OUTLINES])

    @property
    def eye_centres(self) -> Array:
        return outline_centres(self.eye_outlines)


@dataclass(frozen=True)
class CameraFaces:
    """What one camera saw in one image."""

    camera: str  # "left" or "right"
    stamp: float
    lens_trust: str  # `Lens.trust`, or "contradicted" by the image
    faces: tuple[Face, ...]


@dataclass(frozen=True)
class _Track:
    id: int
    view: View
    last_seen: float
    drift: Array = field(default_factory=lambda: np.zeros(3))  # of the view's axis, a second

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

    def follow(self, image: Array, lens: Lens, view: View) -> Fit | None:
        """The face that was in `view` a frame ago. None leaves it to `search`."""

    def search(
        self, image: Array, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        """The faces in at least the next `share` of the field.

        Those that are not `wanted` may be skipped. Unless they are needed `at_once`, they may come with the next call.
        """


class FaceTracker:
    """Follows the faces in one camera."""

    def __init__(self, camera: str, finder: FaceFinder, strip: Strip, portraits: bool = False) -> None:
        self._camera, self._finder, self._strip, self._portraits = camera, finder, strip, portraits
        self._ids = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        self._tracks: list[_Track] = []
        self._stamp = -math.inf

    def track(self, image: Array, lens: Lens, stamp: float) -> CameraFaces:
        if not 0 <= stamp - self._stamp <= MEMORY:
            self.reset()
        followed = [track for track in self._tracks if track.last_seen == self._stamp]
        # Frames with one stamp still have to move the search on.
        elapsed, self._stamp = stamp - self._stamp or 1 / 30, stamp

        fits = [(track, fit) for track in followed if (fit := self._finder.follow(image, lens, track.view))]
        found: dict[int, Fit] = {}
        # If one face has covered another, both tracks are on it: the one that moved less owns it.
        for track, fit in sorted(fits, key=lambda pair: change(pair[0].view, pair[1].view)):
            if _is_new(fit.view, found):
                found[track.id] = fit

        def wanted(view: View) -> bool:
            return len(found) < MAX_FACES and _is_new(view, found)

        period = SEARCH_PERIOD if found and len(found) == len(self._tracks) else SEARCH_PERIOD_ALONE
        # The largest face is probably the primary person's, whom nobody else should stand in for.
        largest = min(followed, key=lambda track: track.view.focal, default=None)
        share = 1 if largest and largest.id not in found else elapsed / period
        for fit in self._finder.search(image, lens, share, share >= 1 or not found, wanted):
            if wanted(fit.view):
                found[self._identify(fit.view, found)] = fit

        lost = [track for track in self._tracks if track.id not in found and stamp - track.last_seen < MEMORY]
        known = {track.id: track for track in self._tracks}
        self._tracks = [
            known[id].moved(fit.view, stamp) if id in known else _Track(id, fit.view, stamp)
            for id, fit in found.items()
        ] + lost
        faces = tuple(_describe(id, found[id], image, lens, self._strip, self._portraits) for id in sorted(found))
        return CameraFaces(self._camera, stamp, "contradicted" if zoom_contradicts(image, lens) else lens.trust, faces)

    def _identify(self, view: View, found: dict[int, Fit]) -> int:
        lost = [(track.difference(view, self._stamp), track.id) for track in self._tracks if track.id not in found]
        difference, id = min(lost, default=(math.inf, 0))
        return id if difference < SAME_FACE else next(self._ids)


def _is_new(view: View, found: dict[int, Fit]) -> bool:
    return not any(overlap(view, other.view) for other in found.values())


def _describe(id: int, fit: Fit, image: Array, lens: Lens, strip: Strip, portrait: bool) -> Face:
    eyes, shape = eye_points(fit.points), average_face()
    middle = (eyes[0] + eyes[1]) / 2
    distance = math.hypot(*middle) * shape.size / shape.spread(fit.points)
    view = View(level_frame(middle, eyes), strip.pixels_a_metre * distance, strip.size)
    return Face(
        id,
        fit.score,
        fit.points.astype(np.float32),
        view.sample_smoothly(image, lens),
        view,
        strip.pixels_a_metre,
        eye_pixels=lens.focal[0] * EYE_DISTANCE / distance,
        eye_places=lens.project(eyes) / lens.size,
        portrait=portrait_view(fit.points).sample_smoothly(image, lens) if portrait else None,
    )
