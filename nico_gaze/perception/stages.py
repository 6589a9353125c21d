"""The two stages that work on each camera alone."""

import random
from collections.abc import Sequence

from nico_gaze.capture import Shot
from nico_gaze.defaults import Camera
from nico_gaze.perception.backends import open_face_finder, open_head_estimator
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.faces.tracker import FaceTracker
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.settings import Models


class FaceStage:
    def __init__(self, models: Models, strip: Strip) -> None:
        self._models, self._strip = models, strip
        # The people stage may outlive this one in another process, and must not take a new face for an old id.
        self._first_id = random.randrange(1, 2**31)
        self._trackers = {Camera.LEFT: self._new_tracker()}  # at once, so that a missing model shows at the start

    def _new_tracker(self) -> FaceTracker:
        portraits = self._models.chosen("head_model") != "mesh"
        return FaceTracker(open_face_finder(self._models), self._strip, portraits, self._first_id)

    def reset(self) -> None:
        for tracker in self._trackers.values():
            tracker.reset()

    def find(self, shots: Sequence[Shot]) -> list[CameraFaces]:
        for shot in shots:
            if shot.camera not in self._trackers:
                self._trackers[shot.camera] = self._new_tracker()
        return [self._trackers[shot.camera].track(shot) for shot in shots]


class HeadStage:
    def __init__(self, models: Models) -> None:
        self._estimate = open_head_estimator(models)

    def fit(self, views: Sequence[CameraFaces]) -> list[CameraHeads]:
        return [CameraHeads(seen, tuple(map(self._estimate, seen.faces))) for seen in views]
