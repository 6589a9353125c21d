"""A video's frames, at their own times. Damage is an error, because it would shift or drop frames."""

import math
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import IMAGE_SIDES
from nico_gaze.media.video_display import Display, deinterlaced

USUAL_RATE = 30
PADDING = 64  # bytes that a container itself may put between two packets
SHORTFALL = 0.25  # seconds by which a whole file may end before its header says


class _DamageError(Exception):
    pass


def _open(path: Path) -> InputContainer:
    try:
        return av.open(str(path))
    except UnicodeDecodeError:  # only PyAV for Python 3.10 refuses a title that is not UTF-8, and has this option
        return av.open(str(path), metadata_errors="ignore")  # type: ignore[call-overload, unused-ignore]


def _lacks_frames(path: Path) -> bool:
    """An AVI has no times, only a count. Its reader steps over a hole, and numbers on."""
    with _open(path) as container:
        stream = container.streams.video[0]
        last = max((packet.dts for packet in container.demux(stream) if packet.dts is not None), default=0)
        return last + 1 < stream.frames - 1


def _whole_packets(container: InputContainer, stream: av.VideoStream, path: Path, period: float) -> Iterator[av.Packet]:
    """The video's packets, as far as the first sign that some are missing."""
    kind = container.format.name
    is_short = kind == "avi" and _lacks_frames(path)
    read_to, skipped, newest, end = 0, False, -math.inf, 0.0
    for packet in container.demux():
        if packet.size and packet.pos is not None:
            skipped |= read_to > 0 and not 0 <= packet.pos - read_to <= PADDING
            read_to = packet.pos + packet.size
        time = None if packet.pts is None else float(packet.pts * packet.time_base)
        if time is not None:
            end = max(end, time + float((packet.duration or 0) * packet.time_base))
        if packet.stream is not stream:
            continue
        # Pictures are stored a little out of order, so only a longer leap in time is a hole.
        leaps = kind.startswith("matroska") and time is not None and 5 * period < time - newest < math.inf
        if packet.is_corrupt or (skipped and (is_short or leaps)):
            raise _DamageError
        skipped, newest = False, max(newest, -math.inf if time is None else time)
        yield packet
    promised = (container.duration or 0) / av.time_base
    if is_short or (kind.startswith(("matroska", "mov")) and end + period < promised - SHORTFALL):
        raise _DamageError


def _shown_stream(container: InputContainer) -> av.VideoStream | None:
    """The first video that is marked as the default, or else the first. A cover picture is no video."""
    videos = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]
    return max(videos, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


def _pictures(packets: Iterator[av.Packet], stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    decoder, is_avi = stream.codec_context, stream.container.format.name == "avi"
    if max(decoder.width, decoder.height) > IMAGE_SIDES[1]:
        raise GazeError(f"larger than the limit of {IMAGE_SIDES[1]} pixels a side")
    decoder.thread_type = "AUTO"
    decoder.thread_count = max(len(os.sched_getaffinity(0)) - 1, 1)  # leaves the pipeline a core
    for packet in packets:
        for picture in stream.decode(packet):
            if picture.is_corrupt:
                raise _DamageError
            if is_avi:  # it keeps only the order of decoding, and FFmpeg's guess of a B-frame's time is wrong
                picture.pts = picture.dts
            yield picture


def _frames(container: InputContainer, stream: av.VideoStream, path: Path) -> Iterator[Frame]:
    period, display = 1 / float(stream.guessed_rate or USUAL_RATE), Display(stream)
    pictures = _pictures(_whole_packets(container, stream, path, period), stream)
    start, stamp = None, -period
    for picture in deinterlaced(pictures, stream):
        start = picture.time if start is None else start
        time = -math.inf if picture.time is None or start is None else picture.time - start
        stamp = time if time > stamp else stamp + period  # some containers keep no times
        yield Frame(display.show(picture), stamp, path.name)


def video_frames(path: Path) -> Generator[Frame, None, None]:
    """Stamps count from the first frame that a player shows."""
    frame = None
    try:
        with _open(path.resolve()) as container:
            if stream := _shown_stream(container):
                for frame in _frames(container, stream, path.resolve()):
                    yield frame
    except GazeError as error:
        raise GazeError(f"{path}: {error}") from error
    except (av.FFmpegError, _DamageError) as error:
        if frame:
            advice = "re-encode it with ffmpeg to read the rest"
            raise GazeError(f"{path}: damaged after {frame.stamp:.1f} s; {advice}") from error
    if frame is None:
        raise GazeError(f"{path}: not a readable image, video or bag")
