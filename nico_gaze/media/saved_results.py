"""Reading the JSON Lines of `nico-gaze run` back. A field that an older release did not write is None."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from nico_gaze.attention.events import Event
from nico_gaze.attention.selection import State
from nico_gaze.errors import GazeError
from nico_gaze.yaml_files import first_problem

Triple = tuple[float, float, float]


class SavedObject(BaseModel):
    id: str
    position: Triple
    size: Triple
    confidence: float | None = None


class SavedPerson(BaseModel):
    id: int
    origin: Triple
    direction: Triple
    sigma: float
    sigma_yaw: float | None = None
    sigma_pitch: float | None = None
    table_point: Triple | None
    table_covariance: tuple[tuple[float, float], tuple[float, float]] | None
    state: State | None = None
    attended: str | None
    probability: float
    probabilities: dict[str, float]  # the empty key is "nothing"
    dwell: float
    yaw: float
    pitch: float
    head_orientation: tuple[float, float, float, float]
    eyes_usable: bool
    eye_distance: float | None
    calibration_fits: bool
    personalised: bool
    calibration: float | None = None
    primary: bool | None = None
    participant: str | None = None
    target_point: tuple[float, float] | None = None


class SavedFrame(BaseModel):
    frame: int
    stamp: float
    source: str
    frame_id: str
    people: list[SavedPerson]
    objects: list[SavedObject] | None = None
    events: list[Event] = []


def read_results(path: Path | str) -> Iterator[SavedFrame]:
    """Each frame has the objects as they were then, although the file holds only their changes."""
    objects = None
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                if not line.strip():
                    continue
                try:
                    frame = SavedFrame.model_validate_json(line)
                except ValidationError as error:
                    raise GazeError(f"{path}, line {number}: not a result: {first_problem(error)}") from error
                if frame.objects is None:
                    frame.objects = objects
                objects = frame.objects
                yield frame
    except OSError as error:
        raise GazeError(f"{path}: {error.strerror}") from error
