"""A video's pictures as a player shows them: deinterlaced, cropped, with square pixels, turned and mirrored."""

import itertools
import struct
from collections.abc import Iterator
from contextlib import suppress

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video.reformatter import VideoReformatter

from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import check_image_size


def deinterlaced(pictures: Iterator[av.VideoFrame], stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """A camcorder weaves two moments into one picture, which combs whatever moves. This keeps the earlier moment."""
    for picture in pictures:
        if picture.interlaced_frame:
            break
        yield picture
    else:
        return
    graph = Graph()
    source = graph.add_buffer(None, picture.width, picture.height, picture.format, time_base=stream.time_base)
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame:deint=interlaced"), graph.add("buffersink"))
    graph.configure()
    for woven in itertools.chain([picture], pictures, [None]):  # None empties the filter
        graph.vpush(woven)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()


def _turned(image: Image, matrix: bytes) -> Image:
    """FFmpeg's display matrix shows the stored point (x, y) at (a x + c y, b x + d y)."""
    a, b, _, c, d = struct.unpack_from("5i", matrix)
    turn = np.array([[a, c], [b, d]], float)
    if abs(b) > abs(a):
        image, turn = cv2.transpose(image), turn[:, ::-1]
    for axis, flip_code in enumerate((1, 0)):  # left to right, and top to bottom
        if turn[axis, axis] < 0:
            image = cv2.flip(image, flip_code)
            turn[:, axis] *= -1
    if not (turn[0, 1] and turn[1, 0]):
        return image
    # What is left is a tilt of under 45 degrees, which keeps the size.
    turn /= np.linalg.norm(turn, axis=0)
    size = image.shape[1], image.shape[0]
    centre = (np.array(size) - 1) / 2
    return cv2.warpAffine(image, np.column_stack([turn, centre - turn @ centre]), size)


class Display:
    """Turns one stream's pictures into BGR images. FFmpeg itself honours their colour range and matrix."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._converter = VideoReformatter()
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        side_data = getattr(stream.codec_context, "coded_side_data", {})  # PyAV for Python 3.10 lacks it
        self._margins = struct.unpack("<4I", side_data.get("frame_cropping", bytes(16)))
        self._matrix: bytes | None = None

    def show(self, picture: av.VideoFrame) -> Image:
        top, bottom, left, right = self._margins
        width, height = picture.width - left - right, picture.height - top - bottom
        shown_size = round(width * self._pixel_aspect), height
        check_image_size(shown_size)
        image: Image = self._converter.reformat(picture, format="bgr24").to_ndarray()
        image = image[top : top + height, left : left + width]
        if shown_size != (width, height):
            image = cv2.resize(image, shown_size, interpolation=cv2.INTER_CUBIC)
        if self._matrix is None:  # read once, because a picture whose side data was read is slow to be freed
            self._matrix = bytes(picture.side_data.get("DISPLAYMATRIX", b""))
        if self._matrix:
            image = _turned(image, self._matrix)
        return np.ascontiguousarray(image)
