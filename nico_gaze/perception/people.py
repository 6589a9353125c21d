"""From sightings to people: one id, one steady gaze ray each, and who comes first."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from nico_gaze.geometry.directions import Array, angles_from_direction, optical_frame, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.faces import MEMORY
from nico_gaze.perception.gaze import Sighting
from nico_gaze.perception.stereo import match_faces, measure

PRIMARY_ADVANTAGE = 0.8  # another person must be this much nearer to become the primary one
SIZE_SIGMA = 0.055  # of a distance from one camera
SIZE_READINGS = 150  # frames over which a face's size is averaged
STEREO_SIGMA = 0.02  # of a measured distance
GAZE_SMOOTHING, ORIGIN_SMOOTHING, SCALE_SMOOTHING = 0.12, 0.06, 0.2  # time constants in seconds
JITTER, SACCADE = 0.05, 0.15  # radians: a smaller step is smoothed in full, a larger not at all
SAME_PLACE = 0.25  # metres within which a new track continues a person who was just lost


@dataclass(frozen=True)
class PersonGaze:
    id: int
    origin: Array  # between the eyeball centres
    direction: Array
    sigma_yaw: float  # of the direction, toward the sides of the head
    sigma_pitch: float  # and toward its top
    yaw: float  # from the line to the camera, toward image right
    pitch: float  # from the line to the camera, upward
    head_rotation: Array
    origin_covariance: Array
    eyes_usable: bool
    eye_pixels: float
    eye_distance: float | None  # as last measured by both cameras
    calibration_fits: bool  # false after an impossible measurement, until a possible one
    personalised: bool = False  # whether this person's profile has been applied

    @property
    def sigma(self) -> float:
        """The root mean square of the two axes."""
        return math.hypot(self.sigma_yaw, self.sigma_pitch) / math.sqrt(2)

    @property
    def ray_frame(self) -> Array:
        """An optical frame along the gaze, upright as the head is: x is the axis of yaw's doubt, and y of pitch's."""
        return optical_frame(self.direction, -self.head_rotation[:, 2])


def sight_frame(origin: Array, camera: Pose) -> Array:
    """The frame of a person's yaw and pitch: along the line from the camera, and upright as the camera is."""
    return optical_frame(origin - camera.position, camera.rotation[:, 1])


@dataclass(eq=False)
class _Person:
    id: int
    tracks: dict[str, int] = field(default_factory=dict)
    scales: dict[str, float] = field(default_factory=dict)  # of each camera's distance, measured in stereo
    size: float = 1.0  # the scale that stands in until then
    size_readings: int = 0
    eye_distance: float | None = None
    last: PersonGaze | None = None
    stamp: float = -math.inf


def _step(elapsed: float, time_constant: float) -> float:
    return 1 - math.exp(-elapsed / time_constant)


class PeopleTracker:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        self._people: list[_Person] = []
        self._primary: int | None = None
        self._stereo_fits = True

    def remembers(self, id: int) -> bool:
        return any(person.id == id for person in self._people)

    def change_frame(self) -> None:
        """Keep who is who, but forget positions in the old frame."""
        for person in self._people:
            person.last = None

    def update(self, sightings: Sequence[Sighting], cameras: Mapping[str, Pose], stamp: float) -> list[PersonGaze]:
        """The people in view, the primary one first."""
        self._people = [person for person in self._people if 0 <= stamp - person.stamp < MEMORY]
        groups = match_faces(sightings)
        pairs = list(zip(self._identify(groups), groups, strict=True))
        verdicts = {person.id: self._measure(person, *group, stamp=stamp) for person, group in pairs if len(group) == 2}
        if verdicts:
            self._stereo_fits = any(verdicts.values())
        people = [
            self._fuse(person, group, cameras[group[0].camera], stamp, verdicts.get(person.id, self._stereo_fits))
            for person, group in pairs
        ]
        viewpoint = next(iter(cameras.values())).position
        people.sort(key=lambda p: math.dist(p.origin, viewpoint) * (PRIMARY_ADVANTAGE if p.id == self._primary else 1))
        if people:
            self._primary = people[0].id
        return people

    def _identify(self, groups: list[tuple[Sighting, ...]]) -> list[_Person]:
        free = list(self._people)
        known: dict[int, _Person] = {}
        for by_track in (True, False):
            for index, group in enumerate(groups):
                for person in [] if index in known else free:
                    if self._continues(person, group, by_track):
                        known[index] = person
                        free.remove(person)
                        break
        people = [known.get(index) or _Person(next(self._ids)) for index in range(len(groups))]
        self._people = people + free
        return people

    @staticmethod
    def _continues(person: _Person, group: tuple[Sighting, ...], by_track: bool) -> bool:
        if by_track:
            return any(person.tracks.get(sighting.camera) == sighting.track for sighting in group)
        return person.last is not None and math.dist(person.last.origin, group[0].head.position) < SAME_PLACE

    @staticmethod
    def _measure(person: _Person, left: Sighting, right: Sighting, stamp: float) -> bool:
        measurement = measure(left, right)
        person.eye_distance = measurement.eye_distance
        if measurement.possible:
            step = _step(stamp - person.stamp, SCALE_SMOOTHING)
            for camera, scale in zip(("left", "right"), measurement.scales, strict=True):
                person.scales[camera] = scale + (1 - step) * (person.scales.get(camera, scale) - scale)
        return measurement.possible

    @staticmethod
    def _fuse(person: _Person, group: tuple[Sighting, ...], camera: Pose, stamp: float, agree: bool) -> PersonGaze:
        person.tracks |= {sighting.camera: sighting.track for sighting in group}
        group = group if agree else group[:1]
        usable = [sighting for sighting in group if sighting.eyes_usable]
        for sighting in usable:
            person.size_readings = min(person.size_readings + 1, SIZE_READINGS)
            person.size += (sighting.size - person.size) / person.size_readings
        origins = [
            s.viewpoint + (s.head.position - s.viewpoint) * person.scales.get(s.camera, person.size) for s in group
        ]
        origin = np.add.reduce(origins) / len(group)
        trusted = usable or group
        direction = unit(sum(sighting.direction / (sighting.sigma @ sighting.sigma) for sighting in trusted))
        # Two views of one person err alike, so the second hardly narrows sigma.
        sigma = (np.add.reduce([sighting.sigma**-2 for sighting in trusted]) / len(trusted)) ** -0.5

        if (last := person.last) is not None and stamp > person.stamp:
            origin = last.origin + _step(stamp - person.stamp, ORIGIN_SMOOTHING) * (origin - last.origin)
            if usable and last.eyes_usable:
                jump = (math.dist(direction, last.direction) - JITTER) / (SACCADE - JITTER)
                step = min(max(_step(stamp - person.stamp, GAZE_SMOOTHING), jump), 1)
                direction = unit(last.direction + step * (direction - last.direction))

        sight = origin - camera.position
        yaw, pitch = angles_from_direction(direction @ sight_frame(origin, camera)).tolist()
        depth_error = sight * (STEREO_SIGMA if person.scales else SIZE_SIGMA)
        person.stamp = stamp
        person.last = PersonGaze(
            id=person.id,
            origin=origin,
            direction=direction,
            sigma_yaw=float(sigma[0]),
            sigma_pitch=float(sigma[1]),
            yaw=yaw,
            pitch=pitch,
            head_rotation=group[0].head.rotation,
            origin_covariance=np.outer(depth_error, depth_error),
            eyes_usable=bool(usable),
            eye_pixels=group[0].eye_pixels,
            eye_distance=person.eye_distance,
            calibration_fits=agree,
        )
        return person.last
