"""A video's frames, at their own times and upright. Damage is an error, because it would shift or drop frames."""

import math
import os
from collections.abc import Generator, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import IMAGE_SIDES

USUAL_RATE = 30
PADDING = 64  # bytes that a container itself may put between two packets
SHORTFALL = 0.25  # seconds by which a whole file may end before its header says


class _DamageError(Exception):
    pass


def _lacks_frames(path: Path) -> bool:
    """An AVI has no times, only a count. Its reader steps over a hole, and numbers on."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        last = max((packet.dts for packet in container.demux(stream) if packet.dts is not None), default=0)
        return last + 1 < stream.frames - 1


def _whole_packets(container: InputContainer, path: Path, period: float) -> Iterator[av.Packet]:
    """The video's packets, as far as the first sign that some are missing."""
    stream, kind = container.streams.video[0], container.format.name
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


def _frames(container: InputContainer, path: Path) -> Iterator[Frame]:
    stream = container.streams.video[0]
    decoder = stream.codec_context
    if max(decoder.width, decoder.height) > IMAGE_SIDES[1]:
        raise GazeError(f"{path}: larger than the limit of {IMAGE_SIDES[1]} pixels a side")
    decoder.thread_type = "AUTO"
    decoder.thread_count = max(len(os.sched_getaffinity(0)) - 1, 1)  # leaves the pipeline a core
    period, converter = 1 / float(stream.guessed_rate or USUAL_RATE), VideoReformatter()
    start, stamp = None, -period
    for packet in _whole_packets(container, path, period):
        for picture in stream.decode(packet):
            if picture.is_corrupt:
                raise _DamageError
            start = picture.time if start is None else start
            time = -math.inf if picture.time is None or start is None else picture.time - start
            stamp = time if time > stamp else stamp + period  # some containers keep no times
            image = converter.reformat(picture, format="bgr24").to_ndarray()
            # A phone stores its video sideways, with a note to turn it.
            yield Frame(np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90))), stamp, path.name)


def video_frames(path: Path) -> Generator[Frame, None, None]:
    """Stamps count from the first frame."""
    frame = None
    try:
        with av.open(str(path.resolve())) as container:
            if container.streams.video and container.streams.video[0].codec_context:
                for frame in _frames(container, path.resolve()):
                    yield frame
    except (av.FFmpegError, _DamageError) as error:
        if frame:
            advice = "re-encode it with ffmpeg to read the rest"
            raise GazeError(f"{path}: damaged after {frame.stamp:.1f} s; {advice}") from error
    if frame is None:
        raise GazeError(f"{path}: not a readable image, video or bag")
