"""Everything that a user can tune, once: for ROS parameters, the command line's options and Python.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from nico_gaze.errors import GazeError

Timing = Literal["auto", "camera", "arrival"]
PRESETS = {
    "default": {"face_model": "mesh", "head_model": "mesh", "gaze_model": "default"},
    "paper": {"face_model": "retinaface", "head_model": "sixdrepnet", "gaze_model": "eyenet"},
}


def _setting(default: Any, meaning: str, limits: tuple[float, float] | None = None) -> Any:
    return field(default=default, metadata={"help": meaning, "limits": limits})


def check_eye_distance(metres: float) -> None:
    if metres != 0 and not (isinstance(metres, float) and 0.04 <= metres <= 0.085):
        raise GazeError(f"eye_distance: must be from 0.04 to 0.085, not {metres}; it is in metres, so 52 mm is 0.052")


def choices_of(kind: Any) -> tuple[str, ...]:
    return get_args(kind) if get_origin(kind) is Literal else ()


@dataclass(kw_only=True)
class Models:
    """Which model serves each stage. One that is left empty is the preset's."""

    preset: Literal["default", "paper"] = _setting("default", "default, or paper: RetinaFace, 6DRepNet and eyenet")
    face_model: Literal["", "mesh", "retinaface"] = _setting("", "What finds faces")
    head_model: Literal["", "mesh", "sixdrepnet"] = _setting("", "What gives the head's pose")
    gaze_model: str | Path = _setting("", "default, synthetic, eyenet, or a file from `nico-gaze train`")
    face_weights: str | Path = _setting("", "RetinaFace's weights (.onnx), instead of a download from its makers")
    head_weights: str | Path = _setting("", "6DRepNet's weights (.pth), instead of a download from its makers")
    device: Literal["cpu", "cuda"] = _setting("cpu", "Where RetinaFace and 6DRepNet run")
    models: str | Path = _setting("", "Where the face models are kept; empty: $NICO_GAZE_MODELS, or the user's cache")

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        for setting in fields(self):
            value, choices, limits = getattr(self, setting.name), choices_of(setting.type), setting.metadata["limits"]
            if choices and value not in choices:
                raise GazeError(f"{setting.name}: `{value}` is not one of {', '.join(filter(None, choices))}")
            if limits and not (isinstance(value, int | float) and limits[0] <= value <= limits[1]):
                raise GazeError(f"{setting.name}: must be a number from {limits[0]:g} to {limits[1]:g}, not {value}")
        for stage in ("face", "head"):
            if getattr(self, f"{stage}_weights") and self.chosen(f"{stage}_model") == "mesh":
                raise GazeError(f"{stage} weights are given, but the {stage} model is mesh, which takes none")

    def chosen(self, stage: str) -> str:
        return str(getattr(self, stage) or PRESETS[self.preset][stage])


@dataclass(kw_only=True)
class Settings(Models):
    """The stages share one of these, and read its numbers for each frame, so those may change while they run."""

    pose_source: Literal["auto", "fixed", "neck", "tf"] = _setting(
        "auto", "Where the cameras' poses come from; auto: the workspace's, or else TF"
    )
    left_frame: str = _setting("", "The left camera's optical frame; empty: the image's, or else left_eye_optical")
    right_frame: str = _setting("", "The right camera's optical frame; empty: the image's, or else right_eye_optical")
    clock: Timing = _setting(
        "auto", "What times the images of a topic or a bag; auto: their stamps, checked against their arrival"
    )
    max_pose_age: float = _setting(0.1, "Seconds between an image and the nearest pose of a turning neck", (0, 10))
    min_probability: float = _setting(0.5, "What a target needs in order to be chosen", (0, 1))
    switch_time: float = _setting(0.12, "Seconds for which a new target must lead", (0, 10))
    blink_time: float = _setting(0.5, "Seconds for which shut eyes keep their target", (0, 10))
    object_lifetime: float = _setting(2.0, "Seconds for which a reported object lasts", (0.05, 3600))
    tags: bool = _setting(True, "Find the workspace's tagged_objects, if it has any")
    tag_rate: float = _setting(5.0, "Searches for tags a second", (0.1, 60))
    object_model: str | Path = _setting(
        "google/owlvit-base-patch32", "What finds named_objects: OWL-ViT on the hub, or a folder"
    )
    hands: bool = _setting(False, "Find hands, and tell what they point at, reach for, touch and hold")
    live: bool = _setting(
        False, "Look for objects beside the frames, so that none waits; always so for a camera or a topic"
    )
    self_calibration: bool = _setting(True, "Learn each person's bias and places from their looks")
    participant: str = _setting("", "A code: the first primary person is locked as the participant, and carries it")
    participant_from: float = _setting(0.0, "Seconds from the first frame before the participant is chosen", (0, 1e6))
    confirm_at: tuple[float, ...] = _setting((), "Seconds at which the unconfirmed person in view is the participant")
    eye_distance: float = _setting(0.0, "Metres between the first primary person's pupils; 0: judge it from the image")
    second_pass: bool = _setting(False, "For a recording: apply what all of it taught about a person to its beginning")

    def check(self) -> None:
        super().check()
        check_eye_distance(self.eye_distance)
        if not isinstance(self.participant, str):
            raise GazeError(f'participant: a code is text, so write "{self.participant}" in quotes')
        if not all(0 <= seconds < math.inf for seconds in self.confirm_at):
            raise GazeError("confirm_at: must be seconds from the first frame")
