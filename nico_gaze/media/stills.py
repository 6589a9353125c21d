"""Pictures that are compressed one by one: image files, and most `CompressedImage` messages."""

import io
import struct
import zlib
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import PIL.Image

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import IMAGE_SIDES, check_image_size
from nico_gaze.media.pixels import converted, in_eight_bits, is_generic, layout_of, raw_to_bgr

MAX_IMAGE_BYTES = 250_000_000
_ZIPPED_HEADER = struct.Struct("<IIBII")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def _decoded(data: Any) -> Image:
    """An image file's one or three channels in eight bits, turned upright if its EXIF data says so."""
    try:
        # Pillow reads only the header, so that a huge image is refused before it fills the memory.
        check_image_size(PIL.Image.open(io.BytesIO(data)).size)
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except PIL.Image.DecompressionBombError as error:
        raise GazeError(f"the image is far larger than the limit of {IMAGE_SIDES[1]} pixels a side") from error
    except (OSError, ValueError, cv2.error):
        pixels = None
    if pixels is None:
        raise GazeError("not a readable image")
    return in_eight_bits(pixels)


def decode(data: Any) -> Image:
    """The bytes of an image file as BGR."""
    pixels = _decoded(data)
    return converted(pixels, cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else None)


def _unzipped(data: Any) -> SimpleNamespace:
    """The raw image in a message of zstd_image_transport, which despite its name compresses with zlib."""
    try:
        height, width, is_bigendian, step, name_length = _ZIPPED_HEADER.unpack_from(data)
        rest = bytes(data[_ZIPPED_HEADER.size :])
        encoding = rest[:name_length].decode()
        pixels = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(rest[name_length:], MAX_IMAGE_BYTES)
    except (struct.error, zlib.error, UnicodeDecodeError) as error:
        raise GazeError("not a readable image") from error
    return SimpleNamespace(
        height=height, width=width, is_bigendian=is_bigendian, step=step, encoding=encoding, data=pixels
    )


def _still_to_bgr(description: str, data: Any) -> Image:
    """compressed_image_transport's `description` is such as "rgb8; jpeg compressed bgr8". Others say only "jpeg"."""
    if "compressedDepth" in description:
        raise GazeError("it holds depths, not a picture; choose the camera's colour topic")
    if description == "zstd":
        return raw_to_bgr(_unzipped(data))
    original, _, compression = (part.strip() for part in description.partition(";"))
    if compression and is_generic(original):
        layout_of(original)  # refuses depths
    pixels = _decoded(data)
    if pixels.ndim == 2:  # a mosaic stays one in a grey file
        is_mosaic = original.startswith("bayer")
        return converted(pixels, layout_of(original if is_mosaic else "mono8").conversion)
    # The transport hands its array to OpenCV as if it were BGR. For a TIFF it does not convert the array first.
    is_rgb = "compressed rgb" in compression or (compression == "tiff compressed" and original.startswith("rgb"))
    return converted(pixels, cv2.COLOR_RGB2BGR if is_rgb else None)


def compressed_to_bgr(message: Any) -> Image:
    """From a `sensor_msgs/CompressedImage` that holds a whole picture."""
    try:
        return _still_to_bgr(message.format, message.data)
    except GazeError as error:
        raise GazeError(f"compressed as `{message.format}`: {error}") from error
