"""A lab's `background.json`: where the still corners of the room lay at its set-up. It holds no picture."""

from pathlib import Path

from pydantic import ConfigDict, ValidationError, model_validator

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.yaml_files import Section, Version, first_problem, read_small_file

BACKGROUND_FILE = "background.json"
DESCRIPTOR_BYTES = 32


class StoredKeyframe(Section):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    camera: Camera
    position: tuple[float, float, float]  # of the camera
    orientation: tuple[float, float, float, float]
    directions: list[tuple[float, float, float]]  # of the corners, in the workspace's frame
    descriptors: bytes  # ORB's, one for each direction

    @model_validator(mode="after")
    def _paired(self) -> "StoredKeyframe":
        if not any(self.orientation) or len(self.descriptors) != DESCRIPTOR_BYTES * len(self.directions):
            raise ValueError("a keyframe is incomplete")
        return self


class Background(Section):
    version: Version = 1
    poses: str  # `Workspace.poses_digest`; with other poses, the directions mean nothing
    keyframes: tuple[StoredKeyframe, ...]


def read_background(beside: Path | str) -> Background | None:
    """The one in the folder of a lab's file, if there is one."""
    path = Path(beside).expanduser().with_name(BACKGROUND_FILE)
    if not path.exists():
        return None
    try:
        return Background.model_validate_json(read_small_file(path))
    except ValidationError as error:
        raise GazeError(f"{path}: {first_problem(error)}; delete it, and run `nico-gaze setup` again") from error
