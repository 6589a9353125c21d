"""One person's correction to the gaze. It holds a few numbers, and nothing that shows their face."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from nico_gaze.yaml_files import Section, Version, read_yaml

GAINS = (0.6, 1.8)

Offset = Annotated[float, Field(ge=-1, le=1)]
Gain = Annotated[float, Field(ge=GAINS[0], le=GAINS[1])]


class Profile(Section):
    version: Version = 1
    offset: tuple[Offset, Offset]  # yaw and pitch, from the line to the camera
    gain: tuple[Gain, Gain] = (1.0, 1.0)
    head_gain: tuple[Offset, Offset] = (0.0, 0.0)  # the share of the head's yaw and pitch that is added
    calibration: Annotated[float, Field(ge=0, le=0.9)] = 0.4  # how much of the doubt about their bias it takes away
    eye_distance: Annotated[float, Field(ge=0.04, le=0.085)] | None = None
    gaze_model: str  # the fingerprint of the weights whose errors it corrects


def read_profile(path: Path | str | None) -> Profile | None:
    return read_yaml(path, Profile) if path else None
