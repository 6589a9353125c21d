"""`nico-gaze record`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from tyro.conf import Positional, arg

from nico_gaze.cli.common.options import check_positive
from nico_gaze.errors import GazeError
from nico_gaze.recording.prompts import LOOK_TIME


@dataclass(kw_only=True)
class Command:
    action: Positional[Literal["start", "check", "note", "stop"]]
    """start a sitting, check the accuracy by prompted looks, add a note, or stop"""
    text: Positional[Annotated[str | None, arg(metavar="FOLDER_OR_TEXT")]] = None
    """For start: the study's folder, in which the sitting gets its own. For note: its text, in quotes"""
    video: bool = False
    """For start: also keep the pictures"""
    targets: tuple[str, ...] = ()
    """For check: what to prompt for; by default each object and the robot, once"""
    seconds: float = LOOK_TIME
    """For check: of each look"""
    namespace: str = ""
    """The pipeline's"""

    def run(self) -> None:
        check_positive(seconds=self.seconds)
        if (self.action in ("start", "note")) != bool(self.text):
            raise GazeError("give a folder with `start` or a text with `note`, and only then")
        from nico_gaze.nodes.client import GazeClient

        with GazeClient(self.namespace) as gaze:
            if self.text and self.action == "note":
                gaze.add_note(self.text)
            elif self.text:
                print(f"Recording into {gaze.start_recording(self.text, self.video)}")
            elif self.action == "check":
                print(gaze.check_accuracy(self.targets, self.seconds).message)
            else:
                print(f"Recorded {gaze.stop_recording()}")
