"""One person's gaze, as the people stage hands it on."""

import math
from dataclasses import dataclass, replace

from nico_gaze.geometry.arrays import Matrix, RotationMatrix, Vector
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.gaze.sighting import HEAD_ONLY_SIGMA

BIAS_SHARE = (0.3, 0.5)  # of a stranger's variance in yaw and in pitch that is their own bias, and can be learned


@dataclass(frozen=True)
class PersonGaze:
    id: int
    origin: Vector  # between the eyeball centres
    direction: Vector
    uncorrected: Vector  # the direction before this person's own bias is taken out
    sigma_yaw: float  # of the direction, toward the sides of the head
    sigma_pitch: float  # and toward its top
    yaw: float  # from the line to the camera, toward image right
    pitch: float  # from the line to the camera, upward
    head_rotation: RotationMatrix
    origin_covariance: Matrix
    eyes_usable: bool
    eye_pixels: float
    eye_distance: float | None  # as last measured by both cameras
    calibration_fits: bool  # false while the images contradict the lenses or the cameras' poses
    personalised: bool = False  # whether a profile or a prompted look has been applied
    calibration: float = 0.0  # how much of the doubt about their own bias is gone, from 0 to 1
    primary: bool = True
    participant: str = ""  # the code under which they are locked
    as_read: "PersonGaze | None" = None  # before any correction, if there was one

    @property
    def range_sigma(self) -> float:
        """Of their distance from the camera."""
        return math.sqrt(self.origin_covariance.trace())

    @property
    def sigma(self) -> float:
        """The root mean square of the two axes."""
        return math.hypot(self.sigma_yaw, self.sigma_pitch) / math.sqrt(2)

    @property
    def ray_frame(self) -> RotationMatrix:
        """An optical frame along the gaze, upright as the head is: x is the axis of yaw's doubt, and y of pitch's."""
        return optical_frame(self.direction, -self.head_rotation[:, 2])


def sight_frame(origin: Vector, camera: Pose) -> RotationMatrix:
    """The frame of a person's yaw and pitch: along the line from the camera, and upright as the camera is."""
    return optical_frame(origin - camera.position, camera.rotation[:, 1])


def without_eyes(gaze: PersonGaze) -> PersonGaze:
    """For somebody whose face is hidden for a moment."""
    ahead, sigma = gaze.head_rotation[:, 0], HEAD_ONLY_SIGMA
    return replace(gaze, direction=ahead, uncorrected=ahead, sigma_yaw=sigma, sigma_pitch=sigma, eyes_usable=False)
