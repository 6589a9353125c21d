"""The markers with which an experiment's program notes its trials in a bag."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.media.bag_messages import read_messages
from nico_gaze.media.bag_reader import BagReader
from nico_gaze.media.bags import image_topic
from nico_gaze.scene.clock import RECENT, Clock
from nico_gaze.settings import Timing

STRING = "std_msgs/msg/String"


def read_markers(path: Path, topic: str, images: str | None, clock: Timing = "auto") -> list[tuple[float, str]]:
    """Each one's text, with its seconds from the first frame."""
    with closing(BagReader(path)) as reader:
        strings = [link for link in reader.connections if link.msgtype == STRING]
        links = [link for link in strings if link.topic.strip("/") == topic.strip("/")]
        if not links:
            choices = ", ".join(sorted({link.topic for link in strings})) or "none"
            raise GazeError(f"{path}: no String markers on {topic}; choose from: {choices}")
        camera = image_topic(path, reader, images)
        frames = read_messages(path, reader, [link for link in reader.connections if link.topic == camera])
        zero = _first_frames_moment(islice(frames, RECENT), clock)
        if zero is None:
            raise GazeError(f"{path}: holds no frames")
        known_loss = reader.loss
        markers = list(read_messages(path, reader, links))
        if reader.loss != known_loss:  # a trial would silently run on through the next
            raise GazeError(reader.loss)
        return [(recorded - zero, as_name(marker.data)) for _, marker, recorded in markers]


def _first_frames_moment(frames: Iterable[tuple[str, Any, float]], clock: Timing) -> float | None:
    """By the recorder's clock, as the frames after it place it."""
    judge = Clock(clock)
    ticks = [judge.tick(_seconds(image.header.stamp) or recorded, recorded) for _, image, recorded in frames]
    zeros = [tick.host_time - tick.time for tick in ticks if tick]
    return median(zeros) if zeros else None


def _seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)
