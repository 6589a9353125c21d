"""Names that the launch files need too. They run under ROS's Python, so this needs only the standard library."""

import unicodedata
from enum import Enum

VERSION = "0.2.0"
JOINT_TOPIC = "/NICOL/joint_states"
NECK_JOINTS = ("head_z", "head_y")  # yaw and pitch
OBJECTS_TOPIC = "gaze/objects"
DETECTION_TOPICS = {"Detection2DArray": "gaze/detections_2d", "Detection3DArray": "gaze/detections_3d"}
WORKSPACE_FRAME = "table"
ROBOT = "robot"  # as a target
CONSOLE_PORT = 8470
RECORDINGS, NEW_LAB = "recordings", "lab"  # the console's folders, unless it is given others


def as_name(text: str) -> str:
    """A code or a target's id, so that both Unicode spellings of an accent are one name."""
    return unicodedata.normalize("NFC", text).strip()


class Word(str, Enum):
    """An enum that is also its text, in files and messages. Python 3.10 has no StrEnum."""

    __str__ = str.__str__

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)


class Camera(Word):
    """One of NICO's eyes. A single camera is the left."""

    LEFT = "left"
    RIGHT = "right"

    @property
    def frame_id(self) -> str:
        """The name of its optical frame, unless its driver gives one."""
        return f"{self}_eye_optical"

    @property
    def topic(self) -> str:
        return f"/nico/vision/{self}"
