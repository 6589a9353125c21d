"""What sight has found out about one camera. It counts from where the rig has it, so a neck carries it along."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import RotationMatrix, Vector
from nico_gaze.geometry.pose import Pose, angle_of
from nico_gaze.geometry.uncertainty import Uncertainty

LEVER = 0.1  # metres from a camera to the axis that it is likely to turn about
PARALLAX = 0.05  # the share of a turn by which the background misjudges it, because the camera also shifts
# Below these, the files are better than sight.
LEAST_ANGLE, LEAST_SHIFT, LEAST_ZOOM = math.radians(1), 0.015, 0.025


class Standing(Enum):
    ASSUMED = "the files are taken on trust"
    CHECKED = "it is tied to the lab's stored background, or to the sheet"
    UNSURE = "what it was tied to does not show, which has many harmless causes"
    LOST = "a rich background has vanished at once"

    @property
    def is_trusted(self) -> bool:
        return self in (Standing.ASSUMED, Standing.CHECKED)


def after_turning(angle: float) -> Uncertainty:
    """The background tells how far a camera has turned, but not about which point."""
    return Uncertainty(position=LEVER * angle, angle=PARALLAX * angle)


@dataclass(frozen=True)
class Estimate:
    turn: RotationMatrix = field(default_factory=lambda: np.eye(3))  # about the workspace's axes
    shift: Vector = field(default_factory=lambda: np.zeros(3))
    zoom: float = 1.0
    uncertainty: Uncertainty = field(default_factory=Uncertainty)
    standing: Standing = Standing.ASSUMED

    def pose(self, reference: Pose) -> Pose:
        return Pose(self.turn @ reference.rotation, reference.position + self.shift)

    def placed(self, pose: Pose, reference: Pose) -> "Estimate":
        return replace(self, turn=pose.rotation @ reference.rotation.T, shift=pose.position - reference.position)

    def amended(self, then: "Estimate", better: "Estimate") -> "Estimate":
        """A look has found `better` for a moment at which `then` was believed. What has happened since still holds."""
        turn = Rotation.from_matrix(better.turn @ then.turn.T @ self.turn).as_matrix()  # or rounding errors multiply
        shift = self.shift + (better.shift - then.shift)
        return replace(better, turn=turn, shift=shift, zoom=self.zoom * better.zoom / then.zoom)

    @cached_property
    def has_moved(self) -> bool:
        return angle_of(self.turn) > LEAST_ANGLE or math.hypot(*self.shift) > LEAST_SHIFT

    @cached_property
    def has_zoomed(self) -> bool:
        return abs(math.log(self.zoom)) > LEAST_ZOOM

    @cached_property
    def is_as_filed(self) -> bool:
        return self.standing.is_trusted and not (self.has_moved or self.has_zoomed)


@dataclass(frozen=True)
class Situation:
    """What was known when the image of a look was taken."""

    estimate: Estimate
    reference: Pose  # that the estimate counts from
    start: Pose | None  # about where the head has the camera
    is_placed: bool  # whether the estimate held a pose
    has_background: bool  # that would have shown a turn
    kept_sheet: bool  # whether the sheet was in view a moment before
    blur: float  # the angle by which a turning neck's joints may lag or lead the image

    @property
    def camera(self) -> Pose:
        return self.estimate.pose(self.reference)
