"""What a sight of the sheet means. A sheet is easily pushed, so it may be the sheet that has moved, or the camera."""

import math
from dataclasses import dataclass, replace

from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.pose import Pose, angle_of
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.localisation.estimate import LEVER, Estimate, Standing
from nico_gaze.localisation.sheet_sighting import SheetSighting
from nico_gaze.scene.workspace import SheetPlace

SAME_PLACE, SAME_ANGLE = 0.02, math.radians(1.5)
SAME_TURN = math.radians(5)  # by the sheet and by the background
FLAT, ON_TABLE = math.cos(math.radians(3)), 0.02
MOST_UNEXPLAINED = 0.1  # metres; a sheet that puts the camera further off is in a hand, or lies somewhere else


@dataclass(frozen=True)
class Situation:
    """What was known when the image was taken."""

    estimate: Estimate
    reference: Pose  # the rig's last pose of the camera
    is_given: bool  # whether the rig knew the pose then
    is_placed: bool  # whether the estimate held a pose
    has_background: bool  # that would have shown a turn
    has_turned: bool  # by the background, since the sheet was last found
    kept_sheet: bool  # whether that was a moment ago


def apart(a: Pose, b: Pose) -> tuple[float, float]:
    """Metres and radians."""
    return math.dist(a.position, b.position), angle_of(a.rotation.T @ b.rotation)


def _is_same(a: Pose, b: Pose) -> bool:
    distance, angle = apart(a, b)
    return distance < SAME_PLACE and angle < SAME_ANGLE


def _unexplained(camera: Pose, reference: Pose) -> float:
    """Metres of the way from one to the other that no turn of a head accounts for."""
    distance, angle = apart(camera, reference)
    return max(distance - SAME_PLACE - 2 * LEVER * angle, 0.0)


class SheetWatch:
    def __init__(self, stored: SheetPlace | None) -> None:
        self.scale = stored.scale if stored else 1.0
        self._stored = lying_at(*stored.center) if stored else None
        self._place = self._stored  # where it last lay
        self._lies_there = False
        self.drift: tuple[float, float] | None = None  # of the camera, if it is not the sheet that has moved

    def judge(self, sighting: SheetSighting, then: Situation) -> Estimate | None:
        """A better estimate, if the sheet gives one."""
        is_pinned = self._lies_there and then.kept_sheet
        places = [self._place] if is_pinned else [self._stored, self._place]
        estimates = (self._by_sheet(place, sighting, then, is_pinned) for place in places if place)
        better = next(filter(None, estimates), None)
        self._lies_there, self.drift = better is not None, None
        if not then.is_placed and better is None:
            return None
        believed = (better or then.estimate).pose(then.reference)
        if self._stored and not _is_same(camera := self._stored @ sighting.sheet.inverse(), believed):
            self.drift = apart(camera, believed)
        if better is None:
            self._learn_place(believed @ sighting.sheet)
        if better is None and then.estimate.standing is not Standing.CHECKED:
            return replace(then.estimate, zoom=sighting.zoom)  # which it shows wherever it lies
        return better

    def _by_sheet(self, place: Pose, sighting: SheetSighting, then: Situation, is_pinned: bool) -> Estimate | None:
        """None if the sheet cannot be lying at `place`."""
        camera, believed = place @ sighting.sheet.inverse(), then.estimate.pose(then.reference)
        is_tracked = then.is_placed and then.has_background
        unexplained = _unexplained(camera, then.reference) if then.is_given else 0.0
        if (
            then.is_placed
            and _is_same(camera, believed)
            and not then.has_turned
            and sighting.zoom == then.estimate.zoom
        ):
            self._place = place
            return replace(then.estimate, standing=Standing.CHECKED)
        if is_tracked and then.estimate.standing is Standing.CHECKED:
            unexplained = 0.0 if is_pinned else unexplained
            is_possible = then.has_turned and apart(camera, believed)[1] < SAME_TURN and not unexplained
        elif then.is_placed:
            is_possible = not unexplained
        else:
            unexplained = 0.0 if is_pinned else unexplained
            is_possible = unexplained < MOST_UNEXPLAINED
        if not is_possible or camera.rotation[2, 1] > 0.2:  # no camera hangs upside down
            return None
        self._place = place
        uncertainty = sighting.uncertainty + Uncertainty(position=unexplained)
        better = Estimate(zoom=sighting.zoom, uncertainty=uncertainty, standing=Standing.CHECKED)
        return better.placed(camera, then.reference)

    def _learn_place(self, place: Pose) -> None:
        if place.rotation[2, 2] > FLAT and abs(place.position[2]) < ON_TABLE:
            self._place, self._lies_there = place, True
