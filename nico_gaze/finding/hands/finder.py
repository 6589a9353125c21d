"""Finds the hands beside the frames, and places them."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from nico_gaze.capture import Capture, Shot
from nico_gaze.defaults import Camera
from nico_gaze.finding.hands.carrying import Carrying
from nico_gaze.finding.hands.placing import Measured, by_size, in_stereo
from nico_gaze.finding.watch import Sight
from nico_gaze.finding.workers import Worker
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.perception.hands.fit import HandFit
from nico_gaze.perception.hands.models import HandLandmarks, PalmDetector
from nico_gaze.perception.hands.tracker import HandTracker
from nico_gaze.perception.model_files import FOR_HANDS, fetch_models
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.targets import Target, Targets
from nico_gaze.scene.workspace import Workspace
from nico_gaze.settings import Settings

PERIOD = 1 / 12  # seconds between two looks, on average
FROZEN = 0.3  # seconds
NICENESS = 5  # the frames come first


@dataclass(frozen=True)
class FoundHands:
    hands: Sequence[Hand] = ()
    moved: Sequence[Target] = ()  # the objects that hands have taken from their places


class HandFinder:
    def __init__(self, settings: Settings) -> None:
        folder = fetch_models(Path(settings.models) if settings.models else None, FOR_HANDS)
        self._tracker = HandTracker(PalmDetector(folder), HandLandmarks(folder))
        self._carrying = Carrying()
        self._measured: dict[int, tuple[HandFit, Measured]] = {}
        self._camera: Camera | None = None
        self._worker = Worker(settings.live, NICENESS)
        self._busy: Future[FoundHands] | None = None
        self._due = -math.inf
        self._is_live = settings.live
        self._fresh_at: dict[Camera, float] = {}  # when each camera's picture last changed

    def reset(self) -> None:
        """The next report holds nothing from before."""
        self._busy, self._due = self._worker.submit(self._reset), -math.inf

    def look(self, capture: Capture, workspace: Workspace | None, objects: Targets) -> None:
        """Live, it returns at once, and skips the captures that come before its last look has been reported."""
        time = capture.tick.time
        self._fresh_at |= {shot.camera: time for shot in capture.shots if shot.is_fresh}
        if time >= self._due and (self._busy is None or not self._is_live):
            capture = replace(capture, shots=self._unfrozen(capture.shots))
            self._due = max(self._due, time - PERIOD / 2) + PERIOD
            self._busy = self._worker.submit(lambda: self._look(capture, workspace, objects))

    def report(self) -> FoundHands | None:
        """The outcome of a look, once."""
        if self._busy is None or not self._busy.done():
            return None
        found, self._busy = self._busy.result(), None
        return found

    def close(self) -> None:
        self._worker.close()

    def _unfrozen(self, shots: Sequence[Shot]) -> list[Shot]:
        """A frozen camera would hold a gesture for ever. Only the other one can show that it is frozen."""
        times = [self._fresh_at.get(shot.camera, -math.inf) for shot in shots]
        return [shot for shot, time in zip(shots, times, strict=True) if time >= max(times) - FROZEN]

    def _reset(self) -> FoundHands:
        self._tracker.reset()
        self._carrying = Carrying()
        return FoundHands()

    def _look(self, capture: Capture, workspace: Workspace | None, objects: Targets) -> FoundHands:
        """Without a workspace, results are in the camera's frame. With one, hands need a pose to believe."""
        if workspace is None:
            return FoundHands(self._place(capture.tick.stamp, capture.shots[0], IDENTITY, None))
        sight = Sight.of(capture, workspace.table)
        if sight is None:
            return FoundHands((), self._carrying.moved)
        hands = self._place(capture.tick.stamp, sight.shot, sight.camera, sight)
        listed = {thing.id for thing in workspace.objects if not thing.frame}
        return FoundHands(self._carrying.look(sight, hands, objects, listed), self._carrying.moved)

    def _place(self, stamp: float, shot: Shot, camera: Pose, sight: Sight | None) -> list[Hand]:
        if shot.camera != self._camera:
            self._camera = shot.camera
            self._tracker.reset()
        earlier, self._measured, table = self._measured, {}, sight.table if sight else None
        for track in self._tracker.update(shot):
            fit, measured = earlier.get(track.id, (None, None))
            if fit is not track.fit:
                measured = in_stereo(track.fit.joints, shot, camera, *sight.other) if sight and sight.other else None
            self._measured[track.id] = track.fit, measured or by_size(track.fit.joints, camera, table)
        return [
            Hand(id, stamp, camera.apply(one.joints), camera.position, one.range_sigma, one.in_stereo)
            for id, (_, one) in self._measured.items()
        ]
