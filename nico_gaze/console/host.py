"""What the console needs of the pipeline that it runs in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from nico_gaze.calibration.lab_holder import LabHolder
from nico_gaze.recording.recorder import Recorder
from nico_gaze.stages import Stages


class People(Protocol):
    """The people stage, or its services in another process."""

    def lock(self, code: str, id: int = 0) -> int: ...

    def confirm(self, id: int = 0) -> int: ...


@dataclass(frozen=True)
class Host:
    stages: Stages
    recorder: Recorder
    people: People
    labs: LabHolder
    silence: Callable[[], str]  # why no pictures come, if that is known
    played: str = ""  # the name of the recording that stands in for a camera
