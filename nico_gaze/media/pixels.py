"""The pixel layouts of ROS images, for live messages and for bags alike."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image, Pixels
from nico_gaze.geometry.lens import check_image_size

_BAYER = {
    "rggb": cv2.COLOR_BayerRGGB2BGR,
    "bggr": cv2.COLOR_BayerBGGR2BGR,
    "gbrg": cv2.COLOR_BayerGBRG2BGR,
    "grbg": cv2.COLOR_BayerGRBG2BGR,
}
# The number of channels, and their conversion to BGR.
_CHANNELS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    **{f"bayer_{pattern}": (1, conversion) for pattern, conversion in _BAYER.items()},
}
_NUMBER_TYPES = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}
# A Y plane, and below it a plane of U and V in turns, with this many rows for each row of the picture.
_CHROMA_ROWS = {"nv12": 0.5, "nv21": 0.5, "nv24": 2}
# BT.601 in its limited range, which OpenCV uses for the other YUV layouts. The last column is the offset.
_YUV_TO_BGR = np.array([[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]])


class Layout(NamedTuple):
    number_type: str  # NumPy's
    channels: int
    conversion: int | None  # OpenCV's, to BGR


LAYOUTS = {
    **{f"{name}{bits}": Layout(f"u{bits // 8}", *_CHANNELS[name]) for name in _CHANNELS for bits in (8, 16)},
    # cv_bridge names OpenCV's images like this unless it is told more, and their order is BGR.
    **{f"{name}C3": Layout(kind, *_CHANNELS["bgr"]) for name, kind in _NUMBER_TYPES.items()},
    **{f"{name}C4": Layout(kind, *_CHANNELS["bgra"]) for name, kind in _NUMBER_TYPES.items()},
    **dict.fromkeys(("8UC1", "8UC"), Layout("u1", *_CHANNELS["mono"])),
    **dict.fromkeys(("uyvy", "yuv422"), Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21),
    "nv24": Layout("u1", 1, None),
}


def is_generic(encoding: str) -> bool:
    """Whether it names only a number type and a count of channels, as `16UC1` does."""
    return encoding.partition("C")[0] in _NUMBER_TYPES


def layout_of(encoding: str) -> Layout:
    if encoding in LAYOUTS:
        return LAYOUTS[encoding]
    if encoding == "8UC2":
        raise GazeError("the image encoding `8UC2` does not say what its two channels are; name it `uyvy` or `yuyv`")
    if is_generic(encoding):
        raise GazeError(
            f"the image encoding `{encoding}` holds depths or other measurements, not a picture; choose the camera's "
            "colour topic, or name a grey picture `mono8` or `mono16`"
        )
    raise GazeError(
        f"the image encoding `{encoding}` is not one of sensor_msgs' own, such as `bgr8`, `mono8` or `yuyv`"
    )


def in_eight_bits(pixels: Pixels) -> Image:
    if pixels.dtype == np.uint8:
        return pixels
    colours = pixels[..., :3] if pixels.ndim == 3 else pixels
    brightest = colours.max()
    if not (colours.min() >= 0 and np.isfinite(brightest)):
        raise GazeError(f"an image of {pixels.dtype.name} with negative or missing values is no picture")
    if pixels.dtype.kind == "f" and brightest < 2:  # white is 1, give or take a filter's overshoot
        return (pixels * 255).round().clip(0, 255).astype(np.uint8)
    # Sensors put 10 or 12 bits in a 16-bit image without saying so.
    spare_bits = max(int(brightest).bit_length() - 8, 0)
    whole_numbers = pixels.astype(np.int64) if pixels.dtype.kind == "f" else pixels
    return (whole_numbers >> (spare_bits + spare_bits % 2)).astype(np.uint8)


def _rows(message: Any, count: int, length: int, step: int, start: int = 0) -> Image:
    """`count` rows of `length` bytes, without the padding between them."""
    if step < length or len(message.data) < start + step * count:
        raise GazeError(
            f"a {message.width}x{message.height} {message.encoding} image is cut short: "
            f"its step is {message.step} and it has {len(message.data)} bytes"
        )
    return np.ndarray((count, length), np.uint8, message.data, start, (step, 1))


def _planar_to_bgr(message: Any) -> Image:
    width, height, step = message.width, message.height, message.step
    rows_per_row = 1 + _CHROMA_ROWS[message.encoding]
    if len(message.data) == step * height:  # drivers make this hold, as Image.msg asks, in two ways
        if step >= rows_per_row * width:  # the step counts both planes
            step = width
        elif height % 3 == 0:  # the height counts both planes
            height = round(height / rows_per_row)
    if message.encoding == "nv24":
        chroma = _rows(message, height, 2 * width, 2 * step, step * height).reshape(height, width, 2)
        return cv2.transform(np.dstack([_rows(message, height, width, step), chroma]), _YUV_TO_BGR)
    if width % 2 or height % 2:
        raise GazeError(f"a YUV 4:2:0 image must have even sides, not {width}x{height}")
    return converted(_rows(message, height * 3 // 2, width, step), LAYOUTS[message.encoding].conversion)


def converted(pixels: Image, conversion: int | None) -> Image:
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def raw_to_bgr(message: Any) -> Image:
    """From a `sensor_msgs/Image`."""
    layout = layout_of(message.encoding)
    check_image_size((message.width, message.height))
    if message.encoding in _CHROMA_ROWS:
        return _planar_to_bgr(message)
    if layout.channels == 2 and message.width % 2:
        raise GazeError(f"a YUV 4:2:2 image must have an even width, not {message.width}")
    number_type = np.dtype((">" if message.is_bigendian else "<") + layout.number_type)
    rows = _rows(message, message.height, message.width * layout.channels * number_type.itemsize, message.step)
    pixels = rows.view(number_type).reshape(message.height, message.width, layout.channels)
    return converted(in_eight_bits(pixels), layout.conversion)
