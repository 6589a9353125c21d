"""One person, for as long as they are remembered. Whatever is theirs lives here."""

import math

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import angles_from_direction
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.people.face_size import FaceSize
from nico_gaze.people.fixations import Segmenter
from nico_gaze.people.gaze import PersonGaze, sight_frame
from nico_gaze.people.life import Life
from nico_gaze.people.observer import Observer
from nico_gaze.people.profile import Profile
from nico_gaze.people.ray import join, smoothing_step
from nico_gaze.people.stereo import Group, Measurement
from nico_gaze.people.two_views import Agreement

SAME_PLACE = 0.25  # metres within which the other camera's track continues a person who was just lost
JUST_LOST = 0.5  # seconds
ORIGIN_SMOOTHING = 0.06  # seconds


class Person:
    last: PersonGaze  # their newest gaze, uncorrected

    def __init__(self, id: int, keeps_history: bool = False) -> None:
        self.id = id
        self.code = ""  # the participant's
        self.last_seen = -math.inf
        self.camera = IDENTITY  # the pose of the one that saw `last`
        self.is_credible = True  # false for what may be a poster, beside somebody who is not
        self.size, self.life, self.agreement = FaceSize(), Life(), Agreement()
        self._keeps_history = keeps_history
        self.observer = Observer(keeps_history=keeps_history)
        self._tracks: dict[Camera, int] = {}
        self._group: Group = ()
        self._segmenter = Segmenter()
        self._origin: Vector | None = None
        self._placed_at = -math.inf
        self._eye_distance: float | None = None

    @property
    def distance(self) -> float:
        return math.dist(self.last.origin, self.camera.position)

    def take_profile(self, profile: Profile | None) -> None:
        """It replaces all that was learned."""
        self.observer = Observer(profile, self._keeps_history)
        if profile and profile.eye_distance:
            self.take_eye_distance(profile.eye_distance)

    def take_eye_distance(self, metres: float) -> None:
        self.size.eye_distance = metres
        self.forget_place()
        self.read(self._group, self.camera, self.last.calibration_fits)

    def unlikeness(self, group: Group, time: float) -> float:
        """0 for their own face, as the face stage knows it. A camera that has never seen them goes by their place."""
        if any(self._tracks.get(sighting.camera) == sighting.track for sighting in group):
            return 0.0 if self._tracks.get(group[0].camera, group[0].track) == group[0].track else 0.5
        is_other_camera = all(sighting.camera not in self._tracks for sighting in group)
        if not is_other_camera or self._origin is None or time - self.last_seen > JUST_LOST:
            return math.inf
        distance = math.dist(self._origin, group[0].head.position)
        return 0.9 + 0.1 * distance / SAME_PLACE  # so that no sum of near misses outweighs a track

    def forget_place(self) -> None:
        self._origin = None
        self._segmenter.forget_place()
        self.life.forget_place()

    def notice(self, group: Group, measurement: Measurement | None, time: float) -> None:
        """Learn their tracks and their size from this moment's sightings."""
        self.last_seen = time
        for sighting in group:
            self._tracks[sighting.camera] = sighting.track
            self.size.judge(sighting)
        if measurement:
            self._eye_distance = measurement.eye_distance
            if measurement.possible:
                self.size.measure(measurement, time)

    def read(self, group: Group, camera: Pose, calibration_fits: bool) -> None:
        """Sets `last`. `camera` is the pose of the first sighting's."""
        self._group, first = group, group[0]
        ray, origin = join(group), self._steady_origin(self.size.place(group))
        direction, fixation = self._segmenter.see(ray, first.head.rotation[:, 2], self.last_seen)
        yaw, pitch = angles_from_direction(direction @ sight_frame(origin, camera)).tolist()
        sigma_yaw, sigma_pitch = ray.sigma.tolist()
        depth_error = (origin - camera.position) * self.size.sigma
        self.camera = camera
        self.last = PersonGaze(
            id=self.id,
            origin=origin,
            direction=direction,
            uncorrected=direction,
            sigma_yaw=sigma_yaw,
            sigma_pitch=sigma_pitch,
            yaw=yaw,
            pitch=pitch,
            head_rotation=first.head.rotation,
            origin_covariance=np.multiply.outer(depth_error, depth_error),
            eyes_usable=ray.eyes_usable,
            eye_pixels=first.eye_pixels,
            eye_distance=self._eye_distance,
            calibration_fits=calibration_fits,
            eye_share=ray.eye_share,
            fixation=fixation,
        )
        self.life.notice(self.last, self.last_seen)

    def _steady_origin(self, origin: Vector) -> Vector:
        elapsed, self._placed_at = self.last_seen - self._placed_at, self.last_seen
        if self._origin is not None and elapsed > 0:
            origin = self._origin + smoothing_step(elapsed, ORIGIN_SMOOTHING) * (origin - self._origin)
        self._origin = origin
        return origin
