"""One person, for as long as they are tracked. Whatever is theirs lives here."""

import math

import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.directions import angles_from_direction
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.face_size import FaceSize
from nico_gaze.people.gaze import PersonGaze, sight_frame
from nico_gaze.people.profile import Profile
from nico_gaze.people.ray import RayFilter, join
from nico_gaze.people.stereo import Group, Measurement

SAME_PLACE = 0.25  # metres within which a new track continues a person who was just lost


class Person:
    def __init__(self, id: int) -> None:
        self.id = id
        self.profile: Profile | None = None
        self.last_seen = -math.inf
        self._tracks: dict[Camera, int] = {}
        self._size = FaceSize()
        self._filter = RayFilter()
        self._eye_distance: float | None = None

    def unlikeness(self, group: Group) -> float:
        """0 for their own face track, under 1 near their last place, and more elsewhere."""
        if any(self._tracks.get(sighting.camera) == sighting.track for sighting in group):
            return 0.0
        if self._filter.last is None:
            return math.inf
        distance = math.dist(self._filter.last.origin, group[0].head.position)
        return 0.9 + 0.1 * distance / SAME_PLACE  # so that no sum of near misses outweighs a track

    def forget_place(self) -> None:
        self._filter = RayFilter()

    def notice(self, group: Group, measurement: Measurement | None, stamp: float) -> None:
        """Learn from this moment's sightings."""
        self.last_seen = stamp
        for sighting in group:
            self._tracks[sighting.camera] = sighting.track
            self._size.judge(sighting)
        if measurement:
            self._eye_distance = measurement.eye_distance
            if measurement.possible:
                self._size.measure(measurement, stamp)

    def gaze(self, group: Group, camera: Pose, calibration_fits: bool) -> PersonGaze:
        """`camera` is the pose of the first sighting's."""
        first = group[0]
        ray = self._filter.steady(join(group, self._size.place(group)), self.last_seen)
        sight, profile = sight_frame(ray.origin, camera), self.profile
        direction = profile.turned(ray.direction, sight) if profile and ray.eyes_usable else ray.direction
        yaw, pitch = angles_from_direction(direction @ sight).tolist()
        sigma_yaw, sigma_pitch = ray.sigma.tolist()
        depth_error = (ray.origin - camera.position) * self._size.sigma
        return PersonGaze(
            id=self.id,
            origin=ray.origin,
            direction=direction,
            uncorrected=ray.direction,
            sigma_yaw=sigma_yaw,
            sigma_pitch=sigma_pitch,
            yaw=yaw,
            pitch=pitch,
            head_rotation=first.head.rotation,
            origin_covariance=np.outer(depth_error, depth_error),
            eyes_usable=ray.eyes_usable,
            eye_pixels=first.eye_pixels,
            eye_distance=self._eye_distance,
            calibration_fits=calibration_fits,
            personalised=profile is not None,
        )

    def distance(self, group: Group) -> float:
        """From the first sighting's camera."""
        return math.dist(self._size.place(group[:1]), group[0].viewpoint)
