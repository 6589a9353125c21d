"""The keyframes of one camera: which to try, what a match means, and when to add one."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from nico_gaze.geometry.arrays import RotationMatrix
from nico_gaze.geometry.pose import angle_of
from nico_gaze.localisation.estimate import Estimate, Situation, after_turning
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.keyframes import Features, Keyframe
from nico_gaze.localisation.turn import Turn

MOST_KEYFRAMES, MOST_TRIED = 32, 3
NEAR = math.radians(12)  # a keyframe serves up to here
IN_VIEW = math.radians(25)  # a keyframe that is nearer than this should match
NEAR_ZOOM = 0.15
NEAREST_WALL = 1.5  # metres
HARMLESS = 0.15  # the share of a turn that parallax and the neck's model can account for


class Room:
    def __init__(self, stored: Sequence[Keyframe]) -> None:
        self._stored = list(stored)
        self._own: deque[Keyframe] = deque(maxlen=MOST_KEYFRAMES)
        self._first: Keyframe | None = None  # of its own

    def is_root(self, keyframe: Keyframe | None) -> bool:
        """Whether it is the lab's, or the first of its own."""
        return keyframe is not None and (keyframe in self._stored or keyframe is self._first)

    def expects(self, rotation: RotationMatrix) -> bool:
        """Whether the lab has stored what a camera that is turned so should see."""
        return any(angle_of(keyframe.rotation.T @ rotation) < IN_VIEW for keyframe in self._stored)

    def covers(self, rotation: RotationMatrix, zoom: float) -> bool:
        return any(
            angle_of(keyframe.rotation.T @ rotation) < NEAR and abs(math.log(zoom / keyframe.zoom)) < NEAR_ZOOM
            for keyframe in self._own
        )

    def to_try(self, then: Situation) -> list[Keyframe]:
        """The nearest, and of those the newest. A root has inherited no error, so it leads unless it is far."""

        def distance(keyframe: Keyframe) -> float:
            return angle_of(keyframe.rotation.T @ then.camera.rotation) // (NEAR / 2)

        roots = sorted(self._stored, key=distance)[:1] + ([self._first] if self._first else [])
        own = sorted((keyframe for keyframe in self._own if keyframe is not self._first), key=distance)
        trusted = [keyframe for keyframe in own if keyframe.standing.is_trusted][:MOST_TRIED]
        unsure = [keyframe for keyframe in own if not keyframe.standing.is_trusted][:1]
        is_far = roots and trusted and distance(roots[0]) > distance(trusted[0]) + 2 and not then.estimate.has_moved
        return (trusted + roots if is_far else roots + trusted) + unsure

    def add(self, features: Features, foreground: Foreground, estimate: Estimate) -> None:
        if keyframe := Keyframe.of(features, foreground):
            keyframe = replace(keyframe, zoom=estimate.zoom, shift=estimate.shift, standing=estimate.standing)
            self._own.appendleft(keyframe)
            if self._first is None and estimate.standing.is_trusted:
                self._first = keyframe

    def forget_own(self) -> None:
        """They were laid down by a pose that has proved wrong."""
        self._own.clear()
        self._first = None

    def judge(self, keyframe: Keyframe, turn: Turn, then: Situation) -> Estimate:
        """The estimate by a match. The files, or the estimate so far, stand if the match allows them."""
        travel = angle_of(keyframe.rotation.T @ turn.rotation)
        parallax = math.dist(keyframe.position, then.camera.position) / NEAREST_WALL

        def residual(estimate: Estimate) -> float:
            return angle_of(estimate.pose(then.reference).rotation.T @ turn.rotation)

        def is_allowed(estimate: Estimate) -> bool:
            is_at_zoom = abs(math.log(turn.zoom / estimate.zoom)) <= max(HARMLESS * travel / 2, parallax)
            return is_at_zoom and residual(estimate) <= max(HARMLESS * travel, parallax) + then.blur

        if self.is_root(keyframe) and residual(then.estimate) > NEAR / 4 + then.blur:
            self._forget_after(keyframe)
        candidates = (then.estimate,) if then.blur else (Estimate(), then.estimate)
        if likely := min(filter(is_allowed, candidates), key=residual, default=None):
            return replace(likely, standing=keyframe.standing, uncertainty=after_turning(angle_of(likely.turn)))
        rotation = turn.rotation @ then.reference.rotation.T
        return Estimate(rotation, keyframe.shift, turn.zoom, after_turning(angle_of(rotation)), keyframe.standing)

    def _forget_after(self, root: Keyframe) -> None:
        is_own = root is self._first
        self.forget_own()
        if is_own:
            self._own.append(root)
            self._first = root
