"""The pixel layouts of ROS images, for live messages and for bags alike."""

import io
from typing import Any

import cv2
import numpy as np
import PIL.Image

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image, Pixels
from nico_gaze.geometry.lens import IMAGE_SIDES, check_image_size

_BAYER = {
    "rggb": cv2.COLOR_BayerRGGB2BGR,
    "bggr": cv2.COLOR_BayerBGGR2BGR,
    "gbrg": cv2.COLOR_BayerGBRG2BGR,
    "grbg": cv2.COLOR_BayerGRBG2BGR,
}
_CHANNELS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    **{f"bayer_{pattern}": (1, conversion) for pattern, conversion in _BAYER.items()},
}
# Bytes a pixel, and the conversion to BGR.
ENCODINGS: dict[str, tuple[int, int | None]] = {
    **{f"{name}{bits}": (count * bits // 8, to) for name, (count, to) in _CHANNELS.items() for bits in (8, 16)},
    "8UC1": _CHANNELS["mono"],
    "8UC3": _CHANNELS["bgr"],  # what cv_bridge calls OpenCV's images unless it is told more
    "8UC4": _CHANNELS["bgra"],
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
}


def check_layout(message: Any) -> int:
    """The bytes a pixel of a `sensor_msgs/Image` that is whole and of a known encoding."""
    if message.encoding not in ENCODINGS:
        raise GazeError(f"the image encoding `{message.encoding}` is not one of {', '.join(ENCODINGS)}")
    check_image_size((message.width, message.height))
    depth = ENCODINGS[message.encoding][0]
    if message.step < message.width * depth or len(message.data) < message.step * message.height:
        raise GazeError(
            f"a {message.width}x{message.height} {message.encoding} image is cut short: "
            f"its step is {message.step} and it has {len(message.data)} bytes"
        )
    if depth == 2 and not message.encoding.endswith("16") and message.width % 2:
        raise GazeError(f"a YUV 4:2:2 image must have an even width, not {message.width}")
    return depth


def _in_eight_bits(pixels: Image) -> Image:
    """Sensors put 10 or 12 bits in a 16-bit image without saying so."""
    spare_bits = max(int(pixels[..., :3].max()).bit_length() - 8, 0)
    return (pixels >> (spare_bits + spare_bits % 2)).astype(np.uint8)


def raw_to_bgr(message: Any) -> Image:
    depth = check_layout(message)
    pixels: Pixels = np.ndarray(
        (message.height, message.width, depth), np.uint8, message.data, 0, (message.step, depth, 1)
    )
    if message.encoding.endswith("16"):
        pixels = _in_eight_bits(np.ascontiguousarray(pixels).view(">u2" if message.is_bigendian else "<u2"))
    conversion = ENCODINGS[message.encoding][1]
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def decode(data: Any) -> Image:
    """The bytes of an image file as BGR, turned upright if its EXIF data says so."""
    try:
        # Pillow reads only the header, so that a huge image is refused before it fills the memory.
        check_image_size(PIL.Image.open(io.BytesIO(data)).size)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except PIL.Image.DecompressionBombError as error:
        raise GazeError(f"the image is far larger than the limit of {IMAGE_SIDES[1]} pixels a side") from error
    except (OSError, ValueError, cv2.error):
        image = None
    if image is None:
        raise GazeError("not a readable image")
    return image
