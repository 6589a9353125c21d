"""Images and lenses as messages. `media.pixels` reads images back."""

import array

from sensor_msgs.msg import CameraInfo
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens


def image_message(bgr: Image, header: Header) -> ImageMessage:
    """cv_bridge hands over `bytes`, which rclpy checks one by one: 600 ms at 1080p."""
    data = array.array("B")
    data.frombytes(bgr.reshape(-1).data)
    height, width = bgr.shape[:2]
    return ImageMessage(header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data)


def info_message(lens: Lens, header: Header) -> CameraInfo:
    (fx, fy), (cx, cy) = lens.focal, lens.centre
    return CameraInfo(
        header=header,
        width=lens.size[0],
        height=lens.size[1],
        distortion_model=lens.model,
        d=list(lens.coefficients),
        k=lens.matrix.ravel().tolist(),
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
