"""The files of a sitting's folder, and their lines. Every time is in seconds from the sitting's first frame."""

from dataclasses import astuple
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from nico_gaze.capture import Correction
from nico_gaze.defaults import Camera
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.labs import SITTING_HEADER
from nico_gaze.people.profile import Profile
from nico_gaze.scene.workspace import Placement
from nico_gaze.yaml_files import Version

HEADER = SITTING_HEADER
RESULTS = "results.jsonl"
TRIALS = "trials.jsonl"
SETUPS = "setups.jsonl"
CHECKS = "checks.jsonl"
NOTES = "notes.jsonl"
FRAMES = "frames.jsonl"  # with the video only
ENDED = "ended.json"  # written last, so a sitting without it has broken off
LABS = "labs"
WEIGHTS = "gaze_model.onnx"  # only a lab's own

TOO_FEW_LOOKS = "too few to judge the accuracy; see that the face is in view and well lit, and repeat the check"

LEAST_RIGHT, LARGEST_ERROR = 0.5, 10.0  # of a check that is not poor: a share, and degrees


def video_name(camera: Camera) -> str:
    return f"{camera}.mp4"


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def as_bytes(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class Header(Line):
    version: Version = 1
    started: AwareDatetime


class Ending(Line):
    ended: AwareDatetime


class TrialMark(Line):
    """A trial has two: so its start is on the disk, whatever becomes of its end."""

    mark: Literal["start", "end", "abort"]
    time: float
    trial: str
    participant: str = ""  # the code that was locked then
    target: str = ""
    labels: dict[str, str] = {}


class Note(Line):
    """The experimenter's own words."""

    time: float
    text: str
    trial: str = ""  # that was going on
    participant: str = ""  # the code that was locked then


class SetupChange(Line):
    """What holds from `time` on."""

    time: float
    lab: str  # a folder inside the sitting's
    made_with: dict[str, Any]
    participant: str = ""  # the code that the results have carried last


class CheckedLook(Line):
    target: str
    time: float
    seen: bool
    right: bool
    accuracy_deg: float | None = None
    accuracy_cm: float | None = None  # None for the robot, and for a ray that never comes down to its target's height
    precision_rms_deg: float | None = None
    precision_sd_deg: float | None = None


class Check(Line):
    """Prompted looks, and their means. The angles are None if no look was seen."""

    time: float
    name: str  # such as `before`
    participant: str = ""
    right_share: float
    accuracy_deg: float | None  # from a look's median direction to its target's centre
    accuracy_cm: float | None = None  # the median miss on the table; None also if half of the rays never reach it
    precision_rms_deg: float | None  # from one frame's direction to the next
    precision_sd_deg: float | None  # about a look's median direction
    looks: list[CheckedLook]

    @property
    def is_poor(self) -> bool:
        """Worse than people usually are, so that something should be put right."""
        return self.right_share < LEAST_RIGHT or (self.accuracy_deg or 0.0) > LARGEST_ERROR

    @property
    def has_enough_looks(self) -> bool:
        """Whether most were seen. The figures of a few say little: those are the looks that are easiest to read."""
        return sum(look.seen for look in self.looks) > len(self.looks) / 2

    @property
    def looks_seen(self) -> str:
        return f"{sum(look.seen for look in self.looks)} of {len(self.looks)} looks seen"

    def timed_from(self, origin: float) -> "Check":
        looks = [look.model_copy(update={"time": round(look.time - origin, 6)}) for look in self.looks]
        return self.model_copy(update={"time": round(self.time - origin, 6), "looks": looks})

    def __str__(self) -> str:
        if not self.has_enough_looks:
            return f"Check {self.name} the trials: {self.looks_seen}: {TOO_FEW_LOOKS}."
        words = [self.looks_seen, f"right target {self.right_share:.0%}"]
        figures = {
            "accuracy {:.2f}°": self.accuracy_deg,
            "miss on the table {:.1f} cm": self.accuracy_cm,
            "precision (RMS) {:.2f}°": self.precision_rms_deg,
        }
        words += [form.format(figure) for form, figure in figures.items() if figure is not None]
        return f"Check {self.name} the trials: {', '.join(words)}."


class StoredCorrection(Line):
    pose: Placement
    zoom: float
    sigmas: tuple[float, float, float]  # of the position, the angle and the zoom

    @classmethod
    def of(cls, correction: Correction) -> "StoredCorrection":
        return cls(pose=Placement.of(correction.pose), zoom=correction.zoom, sigmas=astuple(correction.uncertainty))

    @property
    def correction(self) -> Correction:
        return Correction(self.pose.pose, self.zoom, Uncertainty(*self.sigmas))


class VideoFrame(Line):
    """One moment of the video."""

    time: float
    stamps: dict[Camera, float]  # of the cameras that have a picture
    has_jumped: bool = False  # whether the stamps start afresh here
    poses: dict[Camera, Placement]  # by the neck, TF or the workspace, before any correction by sight
    corrections: dict[Camera, StoredCorrection] = {}
    problems: list[str] = []  # with the clock and the geometry, which the video does not show again
    joints: dict[str, float] = {}  # radians
    frames: dict[str, Placement] = {}  # of TF, which the robot's face or an object is fixed to
    told: str = ""  # what the robot was said to look at
    profile: Profile | None = None  # of the primary person, where they were given one, or came with what was learned
