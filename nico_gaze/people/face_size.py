"""How large one person's face is, which tells each camera how far away they are."""

import math
from collections.abc import Sequence

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Vector
from nico_gaze.people.ray import smoothing_step
from nico_gaze.people.stereo import Measurement
from nico_gaze.perception.faces.shape import EYE_DISTANCE
from nico_gaze.perception.gaze.sighting import Sighting

JUDGED_SIGMA, MEASURED_SIGMA = 0.055, 0.02  # of a distance, from one camera and from two
JUDGED_FRAMES = 150  # over which the network's judgements are averaged
SMOOTHING = 0.2  # seconds


class FaceSize:
    """Sizes are over that of the average face."""

    def __init__(self) -> None:
        self._judged, self._judgements = 1.0, 0
        self._measured: dict[Camera, float] = {}
        self._measured_at = -math.inf
        self.eye_distance: float | None = None  # where it was given; it stands in until stereo has measured

    @property
    def sigma(self) -> float:
        return MEASURED_SIGMA if self._measured or self.eye_distance else JUDGED_SIGMA

    def judge(self, sighting: Sighting) -> None:
        """From the irises, which vary little between people. It stands in until stereo has measured."""
        if sighting.eyes_are_read:
            self._judgements = min(self._judgements + 1, JUDGED_FRAMES)
            self._judged += (sighting.size - self._judged) / self._judgements

    def measure(self, measurement: Measurement, time: float) -> None:
        step = smoothing_step(time - self._measured_at, SMOOTHING)
        self._measured_at = time
        for camera, size in zip(Camera, measurement.sizes, strict=True):
            earlier = self._measured.get(camera, size)
            self._measured[camera] = earlier + step * (size - earlier)

    def forget_measurements(self) -> None:
        self._measured, self._measured_at = {}, -math.inf

    def place(self, sightings: Sequence[Sighting]) -> Vector:
        """The point between the eyes."""
        otherwise = self.eye_distance / EYE_DISTANCE if self.eye_distance else self._judged
        places = [
            seen.viewpoint + (seen.head.position - seen.viewpoint) * self._measured.get(seen.camera, otherwise)
            for seen in sightings
        ]
        return np.add.reduce(places) / len(places)
