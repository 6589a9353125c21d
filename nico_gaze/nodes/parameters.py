"""Every node parameter, once. The launch file offers each as an argument of the same name.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

from dataclasses import dataclass, fields, replace

from nico_gaze.defaults import CONSOLE_PORT, JOINT_TOPIC, NEW_LAB, Camera
from nico_gaze.settings import Settings, choices_of


@dataclass(frozen=True)
class Parameter:
    default: str | float | int | bool
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False  # whether it can change while the node runs
    setting: str = ""  # the field of `Settings` that it gives


def is_quoted(value: str) -> bool:
    """ROS's users put quotes around a value to say that it is text. They are no part of it."""
    return len(value) >= 2 and value[0] == value[-1] and value[0] in "'\""


def _settings(*names: str) -> dict[str, Parameter]:
    return {
        field.name: Parameter(
            getattr(Settings, field.name),
            field.metadata["help"],
            field.metadata["limits"],
            choices_of(field.type),
            live=field.metadata["limits"] is not None,
            setting=field.name,
        )
        for field in fields(Settings)
        if field.name in names
    }


LAB = "A folder from `nico-gaze setup`, which stands for camera_file, right_camera_file and workspace_file"
IMAGES = {
    "lab": Parameter("", LAB),
    "camera": Parameter("left", "Which eyes to read, whichever a lab holds", choices=("left", "right", "stereo")),
    "left_topic": Parameter(Camera.LEFT.topic, "The left eye's Image or CompressedImage topic"),
    "right_topic": Parameter(Camera.RIGHT.topic, "The right eye's Image or CompressedImage topic"),
    "camera_file": Parameter(
        "", "Calibration of the one camera, or in stereo of the left; empty: the lab's, or CameraInfo"
    ),
    "right_camera_file": Parameter("", "Calibration of the right camera; empty: the lab's, or CameraInfo"),
    **_settings("left_frame", "right_frame"),
}
MODELS = {
    "models_folder": _settings("models")["models"],
    **_settings("preset", "face_model", "head_model", "gaze_model", "face_weights", "head_weights", "device"),
}
POSES = {
    **{name: replace(IMAGES[name], live=True) for name in ("lab", "camera_file", "right_camera_file")},
    "workspace_file": Parameter(
        "", "The table, its objects and the cameras' poses; empty: the lab's, or no table results", live=True
    ),
    "joint_topic": Parameter(JOINT_TOPIC, "The neck's JointState topic"),
    "neck_degrees": Parameter("", "YAW,PITCH of a neck that stands still; empty: read joint_topic"),
    **_settings("pose_source", "max_pose_age", "clock"),
}
BROADCAST = {"publish_tf": Parameter(True, "Broadcast face_, gaze_ and focus_ frames, and the cameras'", live=True)}
PEOPLE = {
    "person_file": Parameter("", "A profile for the first primary person"),
    **_settings("self_calibration", "participant", "eye_distance"),
}
ATTENTION = {
    "timeout": Parameter(0.7, "Seconds without a frame before the target is cleared", (0.05, 60.0), live=True),
    **_settings("min_probability", "switch_time", "blink_time", "object_lifetime"),
    "models_folder": MODELS["models_folder"],  # the console gets the object detector before it names an object
    **_settings("object_model"),
}
RECORDING = {
    "record": Parameter("", "A study's folder, in which this sitting is recorded into a new one; empty: no recording"),
    "record_video": Parameter(False, "With record: also keep the pictures"),
}
CONSOLE = {
    "console": Parameter(False, "Serve the console, at the address that it prints"),
    "console_port": Parameter(CONSOLE_PORT, "The console's port on this computer; 0: any that is free", (0, 65535)),
    "recordings": Parameter("", "The study's folder, for the console; empty: that of record, or ./recordings"),
    "new_lab": Parameter(NEW_LAB, "Where the console saves a lab, if lab is empty"),
}
LOOKOUT = {"find_tags": _settings("tags")["tags"], **_settings("tag_rate", "object_model")}
HANDS = _settings("hands")
LIFECYCLE = {"autostart": Parameter(True, "Configure and activate itself; false leaves that to `ros2 lifecycle`")}
PIPELINE = IMAGES | MODELS | POSES | BROADCAST | PEOPLE | ATTENTION | RECORDING | CONSOLE | LOOKOUT | HANDS | LIFECYCLE

CAMERA = {
    "source": Parameter("/dev/video0", "A V4L2 device, a video, a folder of images or one image"),
    "lab": Parameter("", "A folder from `nico-gaze setup`, which stands for camera_file and right_camera_file"),
    "eye": Parameter(
        "left",
        "Which of the lab's cameras `source` is; a launch also names the node, topic and frame_id after it",
        choices=("left", "right"),
    ),
    "topic": Parameter(Camera.LEFT.topic, "Where the images go"),
    "frame_id": Parameter(Camera.LEFT.frame_id, "The camera's optical frame"),
    "camera_file": Parameter("", "The calibration to publish as CameraInfo; empty: the lab's, or none"),
    "right_source": Parameter("", "The same for the right eye, which makes `source` the left; empty: one camera"),
    "right_topic": Parameter(Camera.RIGHT.topic, "Where the right eye's images go"),
    "right_frame_id": Parameter(Camera.RIGHT.frame_id, "The right camera's optical frame"),
    "right_camera_file": Parameter("", "The right camera's calibration; empty: the lab's, or none"),
    "width": Parameter(0, "A device's pixels; 0: the calibration's, or the size nearest to 1920x1080", (0, 8192)),
    "height": Parameter(0, "A device's pixels; 0: the calibration's, or the size nearest to 1920x1080", (0, 8192)),
    "zoom": Parameter(0, "The device's digital zoom, which must be the calibration's; 0: leave it", (0, 800)),
    "pan": Parameter(0, "The device's digital pan, which is set whenever zoom is", (-648000, 648000)),
    "tilt": Parameter(0, "The device's digital tilt, which is set whenever zoom is", (-648000, 648000)),
    "rate": Parameter(30.0, "Images a second from a device or a folder; a video keeps its own", (0.1, 240.0)),
    "loop": Parameter(True, "Start a video or a folder again at its end"),
}

DEMO = {
    "lab": Parameter("", "The lab that the clip is read with, in stereo if it has both eyes; empty: the clip's own"),
    "overlay_file": Parameter("demo.mp4", "Where to write the overlay video; empty: nowhere"),
    "left_topic": IMAGES["left_topic"],
    "right_topic": IMAGES["right_topic"],
}

EXAMPLE = {
    "rounds": Parameter(0, "Objects to name before it ends; 0: it goes on", (0, 10000)),
    "patience": Parameter(5.0, "Seconds for the person to follow", (0.1, 600.0)),
    "conditions": Parameter("both", "How it cues, in turn, with commas between: voice, head or both"),
}
