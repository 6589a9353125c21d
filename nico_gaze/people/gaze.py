"""One person's gaze, as the people stage hands it on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from nico_gaze.defaults import Word
from nico_gaze.geometry.arrays import Matrix, RotationMatrix, Vector
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.fixations import Fixation
from nico_gaze.perception.gaze.sighting import HEAD_ONLY_SIGMA, MOSTLY_EYES

Probabilities = Mapping[str | None, float]  # by target; None is "nothing"


class Identity(Word):
    """Who somebody is, while a participant is locked."""

    NO_LOCK = ""
    PARTICIPANT = "participant"
    UNCONFIRMED = "unconfirmed"  # came while the participant was away, and is not recognised as them
    OTHER = "other"  # has been in view together with the participant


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
    identity: Identity = Identity.NO_LOCK
    eye_share: float = 1.0  # of the direction that was read from the eyes; the rest is the head's
    fixation: Fixation = field(default_factory=Fixation)
    probabilities: Probabilities = field(default_factory=dict)  # empty in a blink, or without a table result
    as_read: "PersonGaze | None" = None  # before any correction

    @property
    def shows_a_look(self) -> bool:
        """Whether the eyes are open and the lids at rest."""
        return self.eyes_usable and not self.fixation.blinking

    @property
    def eyes_are_read(self) -> bool:
        """Whether it shows a look that is more than the head's direction."""
        return self.shows_a_look and self.eye_share >= MOSTLY_EYES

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
    turned = replace(gaze, direction=ahead, uncorrected=ahead, sigma_yaw=sigma, sigma_pitch=sigma)
    return replace(turned, eyes_usable=False, eye_share=0.0)
