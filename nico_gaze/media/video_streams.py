"""Video that comes as one packet in each message."""

import re
from contextlib import suppress
from typing import Generic, TypeVar, cast

import av

from nico_gaze.geometry.lens import IMAGE_SIDES
from nico_gaze.media import h264

# Drivers name the codec or their encoder: "h264", "H.265", "libx264", "hevc_nvenc".
CODEC_NAMES = {"h264": r"[hx]\.?264|\bavc", "hevc": r"[hx]\.?265|hevc"}
START_CODE = b"\0\0\1"
FIRST_OTHER_HEVC_UNIT = 32  # the types below it are slices of a picture
LONGEST_DELAY = 32  # packets by which a decoder may hold a picture back

Label = TypeVar("Label")


def codec_of(description: str) -> str | None:
    return next((codec for codec, names in CODEC_NAMES.items() if re.search(names, description.lower())), None)


class StreamDecoder(Generic[Label]):
    """Gives only whole pictures: at the start and after a loss, it waits for a key frame.

    Pictures may come out later than their packets went in, and in another order. Each keeps its packet's label.
    """

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self.lost: list[Label] = []  # of packets that gave no picture; the caller empties it
        self._decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
        self._decoder.options = {"max_pixels": str(IMAGE_SIDES[1] ** 2)}
        self._numbers = h264.FrameNumbers()
        self._waiting: dict[int, Label] = {}  # by the packet's serial number
        self._serial = 0
        self._is_running = False

    def decode(self, data: bytes, label: Label) -> list[tuple[av.VideoFrame, Label]]:
        units = [unit for unit in data.split(START_CODE)[1:] if unit]
        if not units:
            self.lost.append(label)
            return []
        follow_on = [self._numbers.follows_on(unit) for unit in units if self.codec == "h264"]  # it must see each one
        pictures = [] if all(follow_on) else self.finish()
        packet = av.Packet(data)
        packet.pts = self._serial = self._serial + 1
        if has_picture := any(map(self._is_slice, units)):  # parameters may come in a message of their own
            self._waiting[self._serial] = label
        self._give_up(self._serial - LONGEST_DELAY)
        try:
            decoded = self._decoder.decode(packet)
            is_damaged = any(picture.is_corrupt for picture in decoded)
        except av.FFmpegError:
            decoded, is_damaged = [], has_picture
        if is_damaged:
            self._restart()
            return pictures
        return pictures + self._labelled(decoded)

    def finish(self) -> list[tuple[av.VideoFrame, Label]]:
        """The pictures that it still holds. It then starts afresh."""
        pictures = []
        with suppress(av.FFmpegError):
            pictures = self._labelled(self._decoder.decode(None))
        self._restart()
        return pictures

    def _restart(self) -> None:
        self._decoder.flush_buffers()
        self._give_up(self._serial + 1)
        self._is_running = False

    def _is_slice(self, unit: bytes) -> bool:
        if self.codec == "h264":
            return unit[0] & 0x1F in (h264.SLICE, h264.IDR_SLICE)
        return unit[0] >> 1 < FIRST_OTHER_HEVC_UNIT

    def _labelled(self, decoded: list[av.VideoFrame]) -> list[tuple[av.VideoFrame, Label]]:
        pictures = []
        for picture in decoded:
            if picture.pts in self._waiting and not picture.is_corrupt:
                if picture.key_frame or not self._is_running:  # no earlier packet's picture comes after it
                    self._give_up(picture.pts)
                self._is_running = True
                pictures.append((picture, self._waiting.pop(picture.pts)))
        return pictures

    def _give_up(self, before: int) -> None:
        self.lost += [self._waiting.pop(serial) for serial in list(self._waiting) if serial < before]
