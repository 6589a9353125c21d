"""What goes into the pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Image, RotationMatrix
from nico_gaze.geometry.lens import Lens, Trust, lens_at_zoom
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.problems import Problem


@dataclass(frozen=True)
class Frame:
    """An image as its source gives it."""

    image: Image  # BGR
    stamp: float
    source: str = ""  # the name of the file or device
    topic: str = ""  # where it came through ROS or from a bag
    lens: Lens | None = None  # where the source knows it
    frame_id: str = ""
    received: float | None = None  # by the clock of the graph or the bag, where that is not the camera's
    loss: str = ""  # what its recording lacks


@dataclass(frozen=True)
class Tick:
    """When a capture was made, as the rig's clock has decided. Stages measure by `time`; stamps only label results."""

    stamp: float  # the first image's, unless it had to be corrected
    time: float  # seconds from the first frame; it always rises
    host_time: float  # by the node's or the recorder's clock: the stamp if that is from the same, or else the arrival
    has_jumped: bool = False  # whether the stamps start afresh here
    problems: Sequence[Problem] = ()

    def stamp_at(self, time: float) -> float:
        return time + (self.stamp - self.time)

    def time_at(self, stamp: float) -> float:
        return stamp - (self.stamp - self.time)


@dataclass(frozen=True)
class Shot:
    """An image with all that is needed to read it."""

    camera: Camera
    image: Image
    stamp: float
    lens: Lens
    frame_id: str
    time: float = 0.0  # its capture's
    rotation: RotationMatrix | None = None  # of its camera in the workspace's frame, where that is known
    is_fresh: bool = False  # whether it differs from its camera's last image, as that of a frozen camera does not
    zoom: float = 1.0  # the correction by sight that `lens` already has

    def is_believed(self, poses: "CameraPoses") -> bool:
        return poses.is_believed(self.camera) and self.lens.trust is not Trust.ASSUMED


@dataclass(frozen=True)
class Correction:
    """What sight says of a camera, in place of its files and its joints."""

    pose: Pose
    zoom: float  # over that of its calibration
    uncertainty: Uncertainty  # on top of the calibration's


Corrections = Mapping[Camera, Correction]


@dataclass(frozen=True)
class CameraPoses:
    """Where the cameras were at one moment."""

    known: Mapping[Camera, Pose]  # the optical frames in the workspace's frame
    problems: Sequence[Problem] = ()
    corrections: Corrections = field(default_factory=dict)

    def is_believed(self, camera: Camera) -> bool:
        correction = self.corrections.get(camera)
        return camera in self.known and (correction is None or correction.uncertainty.is_believed)

    def corrected(self, corrections: Corrections) -> "CameraPoses":
        known = {**self.known, **{camera: correction.pose for camera, correction in corrections.items()}}
        problems = [problem for problem in self.problems if problem.camera not in corrections]
        return CameraPoses(known, problems, corrections)


@dataclass(frozen=True)
class Capture:
    """One moment, through one camera or both."""

    tick: Tick
    shots: Sequence[Shot]  # the left first
    poses: CameraPoses
    now: float  # by the clock that reported objects age by
    problems: Sequence[Problem] = ()
    is_localised: bool = False  # whether it comes with its corrections by sight, as from a sitting's video
    frames: Mapping[Camera, Frame] = field(default_factory=dict)  # as their source gave them

    def corrected(self, corrections: Corrections, problems: Sequence[Problem]) -> "Capture":
        shots = [
            replace(shot, lens=lens_at_zoom(shot.lens, found.zoom), rotation=found.pose.rotation, zoom=found.zoom)
            if (found := corrections.get(shot.camera))
            else shot
            for shot in self.shots
        ]
        return replace(self, shots=shots, poses=self.poses.corrected(corrections), problems=[*problems, *self.problems])
