"""Every node parameter, once. The launch file offers each as an argument of the same name.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

from dataclasses import dataclass

from nico_gaze.attention.selection import Steadiness
from nico_gaze.defaults import JOINT_TOPIC, MAX_POSE_AGE, camera_frame, camera_topic
from nico_gaze.perception.backends import CHOICES, DESCRIPTIONS, Backends


@dataclass(frozen=True)
class Parameter:
    default: str | float | int | bool
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False  # whether it can change while the node runs


PIPELINE = {
    "camera": Parameter("left", "Which of NICO's eyes to read", choices=("left", "right", "stereo")),
    "left_topic": Parameter(camera_topic("left"), "The left eye's Image or CompressedImage topic"),
    "right_topic": Parameter(camera_topic("right"), "The right eye's Image or CompressedImage topic"),
    "camera_file": Parameter("", "Calibration of the one camera, or in stereo of the left; empty: use CameraInfo"),
    "right_camera_file": Parameter("", "Calibration of the right camera; empty: use CameraInfo"),
    "workspace_file": Parameter("", "The table, its objects and the cameras' poses; empty: no table results"),
    "person_file": Parameter("", "A profile for the first primary person, until they leave"),
    "models_folder": Parameter("", "Where the face models are kept; empty: $NICO_GAZE_MODELS, or the user's cache"),
    **{
        name: Parameter(getattr(Backends, name), meaning, choices=CHOICES.get(name, ()))
        for name, meaning in DESCRIPTIONS.items()
    },
    "pose_source": Parameter(
        "auto",
        "Where the cameras' poses come from; auto: the workspace's, or else TF",
        choices=("auto", "fixed", "neck", "tf"),
    ),
    "joint_topic": Parameter(JOINT_TOPIC, "The neck's JointState topic"),
    "neck_degrees": Parameter("", "YAW,PITCH of a neck that stands still; empty: read joint_topic"),
    "left_frame": Parameter("", "The left camera's optical frame; empty: the image's, or else left_eye_optical"),
    "right_frame": Parameter("", "The right camera's optical frame; empty: the image's, or else right_eye_optical"),
    "max_pose_age": Parameter(MAX_POSE_AGE, "Seconds between an image and the nearest pose", (0.0, 10.0), live=True),
    "publish_tf": Parameter(True, "Broadcast face_, gaze_ and focus_ frames, and the cameras'", live=True),
    "min_probability": Parameter(
        Steadiness.min_probability, "What a target needs in order to be chosen", (0.0, 1.0), live=True
    ),
    "switch_time": Parameter(
        Steadiness.switch_time, "Seconds for which a new target must lead", (0.0, 10.0), live=True
    ),
    "blink_time": Parameter(
        Steadiness.blink_time, "Seconds for which shut eyes keep their target", (0.0, 10.0), live=True
    ),
    "timeout": Parameter(0.7, "Seconds without a frame before the target is cleared", (0.05, 60.0), live=True),
    "object_lifetime": Parameter(2.0, "Seconds for which a reported object lasts", (0.05, 3600.0), live=True),
    "tag_rate": Parameter(5.0, "Searches for tags a second", (0.1, 60.0), live=True),
}

CAMERA = {
    "source": Parameter("/dev/video0", "A V4L2 device, a video, a folder of images or one image"),
    "topic": Parameter(camera_topic("left"), "Where the images go"),
    "frame_id": Parameter(camera_frame("left"), "The camera's optical frame"),
    "camera_file": Parameter("", "The calibration to publish as CameraInfo; empty: none"),
    "right_source": Parameter("", "The same for the right eye, which makes `source` the left; empty: one camera"),
    "right_topic": Parameter(camera_topic("right"), "Where the right eye's images go"),
    "right_frame_id": Parameter(camera_frame("right"), "The right camera's optical frame"),
    "right_camera_file": Parameter("", "The right camera's calibration; empty: none"),
    "width": Parameter(0, "Pixels to ask of a device; 0: the calibration's, or else the device's own", (0, 8192)),
    "height": Parameter(0, "Pixels to ask of a device; 0: the calibration's, or else the device's own", (0, 8192)),
    "zoom": Parameter(0, "The device's digital zoom, which must be the calibration's; 0: leave it", (0, 800)),
    "pan": Parameter(0, "The device's digital pan, which is set whenever zoom is", (-648000, 648000)),
    "tilt": Parameter(0, "The device's digital tilt, which is set whenever zoom is", (-648000, 648000)),
    "rate": Parameter(30.0, "Images a second from a device or a folder; a video keeps its own", (0.1, 240.0)),
    "loop": Parameter(True, "Start a video or a folder again at its end"),
}

DEMO = {"overlay_file": Parameter("demo.mp4", "Where to write the overlay video; empty: nowhere")}
