"""One person, for as long as they are remembered. Whatever is theirs lives here."""

import math
from dataclasses import replace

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
from nico_gaze.people.stereo import Group, Measurement, measure
from nico_gaze.perception.gaze.sighting import Sighting

JUST_LOST = 0.5  # seconds
ORIGIN_SMOOTHING = 0.06  # seconds

Track = tuple[Camera, int]


def track_of(sighting: Sighting) -> Track:
    return sighting.camera, sighting.track


class Person:
    last: PersonGaze  # their newest gaze, uncorrected

    def __init__(self, id: int, keeps_history: bool = False) -> None:
        self.id = id
        self.tracks: set[Track] = set()  # under which the cameras know their face
        self.companions: set[int] = set()  # the ids of those who have been in view with them
        self.camera = IDENTITY  # the pose of the one that saw `last`
        self.size, self.life = FaceSize(), Life()
        self._keeps_history = keeps_history
        self.observer = Observer(keeps_history=keeps_history)
        self._seen_as: list[Track] = []  # in the last frame that showed them
        self._group: Group = ()  # that `last` was read from
        self._segmenter = Segmenter()
        self._origin: Vector | None = None
        self._time = self._placed_at = -math.inf
        self._eye_distance: float | None = None

    @property
    def distance(self) -> float:
        return math.dist(self.last.origin, self.camera.position)

    def profile(self, gaze_model: str) -> Profile:
        measured = self.last.eye_distance if self.last.calibration_fits else None
        return self.observer.bias.profile(gaze_model, measured or self.size.eye_distance)

    def take_profile(self, profile: Profile | None) -> None:
        """It replaces all that was learned."""
        self.observer = Observer(profile, self._keeps_history)
        if profile and profile.eye_distance:
            self.take_eye_distance(profile.eye_distance)

    def take_eye_distance(self, metres: float) -> None:
        self.size.eye_distance = metres
        self._origin = self.size.place(self._group)
        self.last = replace(self.last, origin=self._origin)

    def claim_of(self, group: Group) -> tuple[int, bool, bool]:
        """Of several faces that were taken for theirs, the one with the highest claim is them."""
        tracks = [track_of(sighting) for sighting in group]
        return sum(track in self.tracks for track in tracks), group[0].camera is Camera.LEFT, tracks[0] in self._seen_as

    def distance_to(self, group: Group, time: float) -> float:
        """From a face that is new to one camera, if the other camera was following them a moment ago."""
        if self._origin is None or time - self._time > JUST_LOST:
            return math.inf
        if len(group) == 2 and track_of(group[1]) in self._seen_as:
            return 0.0 if measure(*group).possible else math.inf
        if any(camera == group[0].camera for camera, _ in self._seen_as):
            return math.inf
        return math.dist(self._origin, self.size.place(group[:1]))

    def meet(self, other: "Person") -> None:
        """They are in view together, so they are not the same."""
        self.companions.add(other.id)
        self.life.is_beside_the_living |= other.life.movement.is_shown

    def take_over(self, newcomer: "Person") -> None:
        """The newcomer's face is theirs, as it was last seen."""
        self.tracks |= newcomer.tracks
        if newcomer._time > self._time:
            self.last = replace(newcomer.last, id=self.id)
            self.camera, self._group, self._seen_as = newcomer.camera, newcomer._group, newcomer._seen_as
            self._time = self.life.last_seen = newcomer._time
            self._origin, self._segmenter = newcomer._origin, newcomer._segmenter

    def forget_place(self) -> None:
        self._origin = None
        self._segmenter.forget_place()
        self.life.movement.forget_place()

    def notice(self, group: Group, measurement: Measurement | None, time: float) -> None:
        """Learn their size from this moment's sightings."""
        self._time, self._seen_as = time, [track_of(sighting) for sighting in group]
        for sighting in group:
            self.size.judge(sighting)
        if measurement:
            self._eye_distance = measurement.eye_distance
            if measurement.possible:
                self.size.measure(measurement, time)

    def read(self, group: Group, camera: Pose, calibration_fits: bool) -> None:
        """Sets `last`. `camera` is the pose of the first sighting's."""
        first = group[0]
        ray, origin = join(group), self._steady_origin(self.size.place(group))
        direction, fixation = self._segmenter.see(ray, first.head.rotation[:, 2], self._time)
        yaw, pitch = angles_from_direction(direction @ sight_frame(origin, camera)).tolist()
        sigma_yaw, sigma_pitch = ray.sigma.tolist()
        depth_error = (origin - camera.position) * self.size.sigma
        self.camera, self._group = camera, group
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

    def _steady_origin(self, origin: Vector) -> Vector:
        elapsed, self._placed_at = self._time - self._placed_at, self._time
        if self._origin is not None:
            origin = self._origin + smoothing_step(elapsed, ORIGIN_SMOOTHING) * (origin - self._origin)
        self._origin = origin
        return origin
