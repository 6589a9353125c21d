"""The slow part, which runs beside the frames: matching one image to the keyframes, and finding the sheet in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens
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
class Look:
    """It holds all that it needs, so that another thread can make it."""

    image: Image
    lens: Lens  # as calibrated
    zoom: float
    people: Numbers  # boxes
    keyframes: Sequence[Keyframe] | None  # None leaves the background alone
    tries_zooms: bool
    sheet_scale: float | None  # None leaves the sheet alone

    def make(self) -> Findings:
        sheet = sight_sheet(self.image, self.lens, self.zoom, self.sheet_scale) if self.sheet_scale else None
        if self.keyframes is None:
            return Findings(None, None, None, sheet)
        features = Features.of(Thumbnail(self.image), self.people)
        keyframe, turn = self._match(features, self.keyframes)
        if self.tries_zooms and self.keyframes and not (keyframe and keyframe.standing.is_trusted):
            nearest = self.keyframes[:1]
            tries = (self._match(Features.of(Thumbnail(self.image, zoom)), nearest) for zoom in OTHER_ZOOMS)
            keyframe, turn = next((found for found in tries if found[1]), (keyframe, turn))
        return Findings(features, keyframe, turn, sheet)

    def _match(self, features: Features, keyframes: Sequence[Keyframe]) -> tuple[Keyframe | None, Turn | None]:
        for keyframe in keyframes:
            if turn := keyframe.match(features, self.lens):
                return keyframe, turn
        return None, None
