"""The markers with which an experiment's program notes its trials in a bag."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.media.bag_messages import read_messages
from nico_gaze.media.bag_reader import BagReader
from nico_gaze.media.bags import image_topic, stamp_of
from nico_gaze.scene.clock import Clock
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
        recorded, times = _frame_times(frames, clock)
        if not times:
            raise GazeError(f"{path}: holds no frames")
        # The two clocks may drift apart, so each marker is placed by the frames around it.
        offsets = np.subtract(times, recorded)
        known_loss = reader.loss
        markers = list(read_messages(path, reader, links))
        if reader.loss != known_loss:  # a trial would silently run on through the next
            raise GazeError(reader.loss)
        return [(at + float(np.interp(at, recorded, offsets)), as_name(marker.data)) for _, marker, at in markers]


def _frame_times(frames: Iterable[tuple[str, Any, float]], clock: Timing) -> tuple[Numbers, list[float]]:
    """When each was taken by the recorder's clock, and its seconds from the first."""
    judge = Clock(clock)
    judged = (judge.tick(stamp_of(image, at), at) for _, image, at in frames)
    ticks = [tick for tick in judged if tick]
    return np.maximum.accumulate([tick.host_time for tick in ticks]), [tick.time for tick in ticks]
