"""The slow part, which runs beside the frames: matching one image to the keyframes, and finding the sheet in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.localisation.estimate import Estimate
from nico_gaze.localisation.keyframes import Features, Keyframe
from nico_gaze.localisation.sheet_sighting import SheetSighting, sight_sheet
from nico_gaze.localisation.thumbnail import Thumbnail
from nico_gaze.localisation.turn import Turn

OTHER_ZOOMS = (1.3, 2.0, 0.5, 0.77, 1.65, 0.62)  # ORB itself bridges the steps between these


@dataclass(frozen=True)
class Findings:
    features: Features | None
    keyframe: Keyframe | None  # the first that matched
    turn: Turn | None
    sheet: SheetSighting | None


@dataclass(frozen=True)
class LastImage:
    """The frame before the background vanished. Nothing has had time to move, so all of it serves as a keyframe."""

    image: Image
    estimate: Estimate
    camera: Pose

    def keyframe(self, lens: Lens) -> Keyframe:
        features, estimate = Features.of(Thumbnail(self.image)), self.estimate
        rays = lens.zoomed(estimate.zoom).unproject(features.pixels)
        seen = np.isfinite(rays[:, 0])
        directions, descriptors = rays[seen] @ self.camera.rotation.T, features.descriptors[seen]
        keyframe = Keyframe(self.camera.rotation, self.camera.position, directions, descriptors)
        return replace(keyframe, zoom=estimate.zoom, shift=estimate.shift, standing=estimate.standing)


@dataclass(frozen=True)
class Look:
    """It holds all that it needs, so that another thread can make it."""

    image: Image
    lens: Lens  # as calibrated
    zoom: float
    people: Numbers  # boxes
    keyframes: Sequence[Keyframe] | None  # None leaves the background alone
    last_image: LastImage | None
    tries_zooms: bool
    sheet_scale: float | None  # None leaves the sheet alone

    def make(self) -> Findings:
        sheet = sight_sheet(self.image, self.lens, self.zoom, self.sheet_scale) if self.sheet_scale else None
        if self.keyframes is None:
            return Findings(None, None, None, sheet)
        features, unsure = Features.of(Thumbnail(self.image), self.people), None
        for seen, keyframe in self._pairs(features, self.keyframes):
            turn = keyframe.match(seen, self.lens)
            if turn and keyframe.standing.is_trusted:
                return Findings(features, keyframe, turn, sheet)
            if turn:
                unsure = unsure or Findings(features, keyframe, turn, sheet)
        return unsure or Findings(features, None, None, sheet)

    def _pairs(self, features: Features, keyframes: Sequence[Keyframe]) -> Iterator[tuple[Features, Keyframe]]:
        """What to match, the likeliest first."""
        yield from ((features, keyframe) for keyframe in keyframes)
        last = [self.last_image.keyframe(self.lens)] if self.last_image else []
        yield from ((features, keyframe) for keyframe in last)
        for zoom in OTHER_ZOOMS if self.tries_zooms and (keyframes or last) else ():
            zoomed = Features.of(Thumbnail(self.image, zoom))
            yield from ((zoomed, keyframe) for keyframe in (*keyframes[:1], *last))
