"""The keyframes of one camera: which to try, what a match means, and when to add one."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from nico_gaze.geometry.arrays import RotationMatrix
from nico_gaze.geometry.pose import angle_of
from nico_gaze.localisation.estimate import Estimate, Situation, Standing, after_turning
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.keyframes import Features, Keyframe
from nico_gaze.localisation.turn import Turn

MOST_KEYFRAMES, MOST_TRIED = 32, 3
NEAR = math.radians(12)  # a keyframe serves up to here
IN_VIEW = math.radians(25)  # a keyframe that is nearer than this should match
NEAR_ZOOM = 0.15
HARMLESS = 0.15  # the share of a turn that parallax and the neck's model can account for


class Room:
    def __init__(self, stored: Sequence[Keyframe]) -> None:
        self._stored = list(stored)
        self._own: deque[Keyframe] = deque(maxlen=MOST_KEYFRAMES)

    def expects(self, rotation: RotationMatrix) -> bool:
        """Whether the lab has stored what a camera that is turned so should see."""
        return any(angle_of(keyframe.rotation.T @ rotation) < IN_VIEW for keyframe in self._stored)

    def covers(self, rotation: RotationMatrix, zoom: float) -> bool:
        return any(
            angle_of(keyframe.rotation.T @ rotation) < NEAR and abs(math.log(zoom / keyframe.zoom)) < NEAR_ZOOM
            for keyframe in self._own
        )

    def to_try(self, rotation: RotationMatrix) -> list[Keyframe]:
        """The lab's comes first, because it has inherited no error. Then the nearest, and of those the newest."""

        def distance(keyframe: Keyframe) -> float:
            return angle_of(keyframe.rotation.T @ rotation) // (NEAR / 2)

        stored, own = sorted(self._stored, key=distance)[:1], sorted(self._own, key=distance)
        trusted = [keyframe for keyframe in own if keyframe.standing.is_trusted][:MOST_TRIED]
        unsure = [keyframe for keyframe in own if not keyframe.standing.is_trusted][:1]
        is_far = stored and trusted and distance(stored[0]) > distance(trusted[0]) + 2
        return (trusted + stored if is_far else stored + trusted) + unsure

    def add(self, features: Features, foreground: Foreground, estimate: Estimate) -> None:
        if keyframe := Keyframe.of(features, foreground):
            self._own.appendleft(
                replace(keyframe, zoom=estimate.zoom, shift=estimate.shift, standing=estimate.standing)
            )

    def forget_own(self) -> None:
        """They were laid down by a pose that has proved wrong."""
        self._own.clear()

    def judge(self, keyframe: Keyframe, turn: Turn, then: Situation) -> Estimate:
        """The estimate by a match. The files, or else the estimate so far, stand if the match allows them."""
        travel = angle_of(keyframe.rotation.T @ turn.rotation)

        def residual(estimate: Estimate) -> float:
            return angle_of(estimate.pose(then.reference).rotation.T @ turn.rotation)

        is_first_check = keyframe in self._stored and then.estimate.standing is not Standing.CHECKED
        if is_first_check and residual(then.estimate) > NEAR / 4:
            self.forget_own()
        for likely in (then.estimate,) if then.blur else (Estimate(), then.estimate):
            is_at_zoom = abs(math.log(turn.zoom / likely.zoom)) <= HARMLESS * travel / 2
            if residual(likely) <= HARMLESS * travel + then.blur and is_at_zoom:
                return replace(likely, standing=keyframe.standing, uncertainty=after_turning(angle_of(likely.turn)))
        rotation = turn.rotation @ then.reference.rotation.T
        return Estimate(rotation, keyframe.shift, turn.zoom, after_turning(angle_of(rotation)), keyframe.standing)
