"""Hands, as they are placed by sight, and with what they mean."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from nico_gaze.defaults import Word
from nico_gaze.geometry.arrays import Vector, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.hands.joints import INDEX, PALM, TIPS, WRIST
from nico_gaze.scene.targets import UPRIGHT, Kind, Target

HAND_SIZE = (0.12, 0.12, 0.05)  # metres
SURE_GRASP = 0.7


class Gesture(Word):
    RESTING = "resting"  # or anything else that is aimed at no object, such as an open hand
    POINTING = "pointing"
    REACHING = "reaching"
    TOUCHING = "touching"
    HOLDING = "holding"


@dataclass(frozen=True)
class Hand:
    """One hand, in the frame of the results."""

    id: int  # the same while it stays in view
    stamp: float  # of the newest image that showed it
    joints: Vectors  # 21, as `perception.hands.joints` names them
    viewpoint: Vector  # the camera that saw it
    range_sigma: float  # of its distance from there, in metres
    in_stereo: bool
    carries: str = field(default="", kw_only=True)  # the id of an object that has left its place with this hand

    @property
    def position(self) -> Vector:
        """The middle of the palm."""
        return self.joints[PALM].mean(0)

    @property
    def fingertip(self) -> Vector:
        return self.joints[INDEX[-1]]

    @property
    def axis(self) -> Vector:
        """From the wrist to the knuckles."""
        return unit(self.position - self.joints[WRIST])

    @property
    def grip(self) -> Vector:
        """Where something lies that is held between the thumb and the first two fingers."""
        thumb, index, middle = self.joints[TIPS[:3]]
        return (2 * thumb + index + middle) / 4

    @property
    def direction(self) -> Vector:
        """Of the index finger. The model hardly sees a finger's own tilt toward the camera, so that is the hand's."""
        finger = unit(self.fingertip - self.joints[INDEX[0]])
        sight = unit(self.joints[INDEX[1]] - self.viewpoint)
        along = float(unit(self.fingertip - self.joints[WRIST]) @ sight)
        return along * sight + math.sqrt(max(1 - along**2, 0)) * unit(finger - (finger @ sight) * sight + 1e-9)

    @property
    def as_target(self) -> Target:
        """It draws looks, and is never named."""
        middle = Pose(UPRIGHT, self.joints.mean(0))
        return Target("", Kind.UNNAMED, middle, HAND_SIZE, self.range_sigma / 2, by_sight=True)


@dataclass(frozen=True)
class HandResult(Hand):
    """A hand, and what it means."""

    gesture: Gesture = Gesture.RESTING
    target: str | None = None  # None if it means nothing, or if it cannot be told what
    probability: float = 1.0  # of `target`, or of nothing if that is None
    person: int | None = None  # None where it cannot be told, as with no face in view
    probabilities: Mapping[str | None, float] = field(default_factory=dict)  # None is "nothing"; empty at rest

    @property
    def grasped(self) -> str:
        """The object that it surely touches or holds, if any."""
        is_sure = self.gesture in (Gesture.TOUCHING, Gesture.HOLDING) and self.probability >= SURE_GRASP
        return (is_sure and self.target) or ""
