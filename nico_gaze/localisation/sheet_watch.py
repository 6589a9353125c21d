"""What a sight of the sheet means. A sheet is easily pushed, so it may be the sheet that has moved, or the camera."""

import math
from dataclasses import replace

from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.pose import Pose, angle_of, apart
from nico_gaze.localisation.estimate import LEAST_ANGLE, Estimate, Situation, Standing
from nico_gaze.localisation.reach import beyond_reach
from nico_gaze.localisation.sheet_sighting import SheetSighting
from nico_gaze.scene.workspace import SheetPlace

SAME_PLACE, SAME_ANGLE = 0.02, math.radians(1.5)
SAME_TURN = math.radians(5)  # by the sheet and by the background
FLAT, ON_TABLE = math.cos(math.radians(3)), 0.02


def _is_same(a: Pose, b: Pose) -> bool:
    distance, angle = apart(a, b)
    return distance < SAME_PLACE and angle < SAME_ANGLE


def _is_possible(camera: Pose, then: Situation) -> bool:
    """Whether the camera can be where the sheet puts it."""
    start = then.start or (then.camera if then.is_placed else None)
    if start is None:
        return bool(camera.rotation[0, 2] > 0)  # it faces the person
    is_known = then.is_placed and then.has_background and then.estimate.standing is Standing.CHECKED
    if is_known and apart(camera, then.camera)[1] > SAME_TURN:
        return False
    return beyond_reach(camera, start) == 0


class SheetWatch:
    def __init__(self, stored: SheetPlace | None) -> None:
        self.scale = stored.scale if stored else 1.0
        self._stored = lying_at(*stored.center) if stored else None
        self._place = self._stored  # where it last lay
        self._agreed: Estimate | None = None  # when it was last found there
        self.drift: tuple[float, float] | None = None  # of the camera, if it is not the sheet that has moved
        self.may_be_shoved = 0.0  # metres by which the sheet slid in the image just when the camera was knocked

    def judge(self, sighting: SheetSighting, then: Situation) -> Estimate | None:
        """The estimate that it gives, or None if it does not lie in a known place."""
        to_sheet = sighting.sheet.inverse()
        place = next((one for one in (self._stored, self._place) if one and _is_possible(one @ to_sheet, then)), None)
        if self._place and then.is_placed and _is_same(self._place @ to_sheet, then.camera):
            place = self._place
        better = self._estimate(place @ to_sheet, sighting, then) if place else None
        if better and place is not self._stored and self._agreed:
            better = replace(better, standing=self._agreed.standing)  # a learned place is as sure as the pose was
        if better is None and then.is_placed:
            self._suspect_shove(to_sheet, then)
            place = then.camera @ sighting.sheet
            place = place if place.rotation[2, 2] > FLAT and abs(place.position[2]) < ON_TABLE else None
        if place:
            self._place, self._agreed = place, better or then.estimate
        believed, self.drift = (better or then.estimate).pose(then.reference), None
        if self._stored and not _is_same(self._stored @ to_sheet, believed):
            self.drift = apart(self._stored @ to_sheet, believed)
        elif self._stored:
            self.may_be_shoved = 0.0
        return better

    def _has_turned(self, then: Situation) -> bool:
        """By the background, since the sheet was last found."""
        before = self._agreed or Estimate()
        return angle_of(before.turn.T @ then.estimate.turn) > LEAST_ANGLE

    def _estimate(self, camera: Pose, sighting: SheetSighting, then: Situation) -> Estimate | None:
        if then.is_placed and not self._has_turned(then):
            if _is_same(camera, then.camera) and sighting.zoom == then.estimate.zoom:
                return replace(then.estimate, standing=Standing.CHECKED)
            if then.has_background and then.estimate.standing is Standing.CHECKED:
                return None  # the camera is known to be still
        better = Estimate(zoom=sighting.zoom, uncertainty=sighting.uncertainty, standing=Standing.CHECKED)
        return better.placed(camera, then.reference)

    def _suspect_shove(self, to_sheet: Pose, then: Situation) -> None:
        if self._place and then.kept_sheet and self._has_turned(then):
            distance = apart(self._place @ to_sheet, then.camera)[0]
            self.may_be_shoved = math.hypot(self.may_be_shoved, distance)
