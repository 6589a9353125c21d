"""`sensor_msgs/CameraInfo`, live or from a bag."""

from typing import Any

from nico_gaze.geometry.camera_file import CameraFile
from nico_gaze.geometry.lens import Lens
from nico_gaze.yaml_files import validated

TRANSPORTS = ("compressed", "ffmpeg", "foxglove", "h264", "h265", "zstd")


def without_transport(image_topic: str) -> str:
    """image_transport publishes each compressed form under the raw topic's name."""
    parent, _, name = image_topic.rpartition("/")
    return parent if name in TRANSPORTS else image_topic


def info_topic(image_topic: str) -> str:
    """Beside `.../image_raw`, as ROS drivers have it; under a name such as NICO's `.../left`."""
    topic = without_transport(image_topic)
    parent, slash, name = topic.rpartition("/")
    return f"{parent}{slash}camera_info" if name.startswith("image") else f"{topic}/camera_info"


def lens_from_info(message: Any, source: str) -> Lens | None:
    """None for a driver that has no calibration, which it shows by a zero matrix."""
    names = "kdrp" if hasattr(message, "k") else "KDRP"  # in ROS 1
    k, d, r, p = ([float(value) for value in getattr(message, name)] for name in names)
    if k[0] == 0:
        return None
    window = message.roi
    for matrix, row_length in ((k, 3), (p, 4)):
        matrix[2] -= window.x_offset
        matrix[row_length + 2] -= window.y_offset
    content = {
        "image_width": window.width or message.width,
        "image_height": window.height or message.height,
        "camera_matrix": {"data": k},
        "distortion_model": message.distortion_model or "plumb_bob",
        "distortion_coefficients": {"data": d},
        "rectification_matrix": {"data": r},
        "projection_matrix": {"data": p},
    }
    return validated(content, CameraFile, source).lens(source)
