"""From the messages of an image topic to its pictures, live and in bags alike."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import av

from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import check_image_size
from nico_gaze.media.pixels import raw_to_bgr
from nico_gaze.media.stills import compressed_to_bgr
from nico_gaze.media.video_streams import StreamDecoder, codec_of


@dataclass(frozen=True)
class Picture:
    header: Any  # of its own message
    received: float
    to_bgr: Callable[[], Image]  # the slow part, which may run on another thread or never; it raises GazeError


class _Arrival(NamedTuple):
    number: int
    time: float
    header: Any


def _video_to_bgr(picture: av.VideoFrame) -> Image:
    check_image_size((picture.width, picture.height))
    return picture.to_ndarray(format="bgr24")


class ImageTopic:
    """Takes every `Image` or `CompressedImage` of one topic in order, because video builds on earlier packets."""

    def __init__(self) -> None:
        self._stream: StreamDecoder[_Arrival] | None = None
        self._numbers = itertools.count()
        self._newest = _Arrival(-1, 0.0, None)  # of those whose pictures have come out

    @property
    def codec(self) -> str | None:
        """Of its video, if it carries one."""
        return self._stream.codec if self._stream else None

    def add(self, message: Any, received: float) -> list[Picture]:
        """The pictures that are complete with this message."""
        is_compressed = hasattr(message, "format")
        codec = codec_of(message.format) if is_compressed else None
        if codec != self.codec:
            self._stream = StreamDecoder(codec) if codec else None
        if self._stream is None:
            read = compressed_to_bgr if is_compressed else raw_to_bgr
            return [Picture(message.header, received, partial(read, message))]
        arrival = _Arrival(next(self._numbers), received, message.header)
        return self._pictures(self._stream.decode(bytes(message.data), arrival))

    def finish(self) -> list[Picture]:
        """The last pictures before an end or a break."""
        return self._pictures(self._stream.finish()) if self._stream else []

    def take_lost(self) -> list[float]:
        """When the packets of video came that gave no picture, since this was last asked."""
        if self._stream is None:
            return []
        lost, self._stream.lost = self._stream.lost, []
        return [arrival.time for arrival in lost]

    def _pictures(self, decoded: list[tuple[av.VideoFrame, _Arrival]]) -> list[Picture]:
        pictures = []
        for picture, arrival in decoded:
            # A B-frame is sent after the picture that follows it. Times of arrival must still never step back.
            self._newest = max(self._newest, arrival)
            pictures.append(Picture(arrival.header, self._newest.time, partial(_video_to_bgr, picture)))
        return pictures
