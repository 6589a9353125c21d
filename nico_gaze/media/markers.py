"""The markers with which an experiment's program notes its trials in a bag."""

from contextlib import closing
from pathlib import Path

from nico_gaze.errors import GazeError
from nico_gaze.media.bags import image_topic, open_bag, read_messages

STRING = "std_msgs/msg/String"
SAME_CLOCK = 1.0  # seconds by which an image's stamp may differ from the recorder's time


def read_markers(path: Path, topic: str, images: str | None) -> list[tuple[float, str]]:
    """Each one's text, with its seconds from the first frame."""
    with closing(open_bag(path)) as reader:
        strings = [link for link in reader.connections if link.msgtype == STRING]
        links = [link for link in strings if link.topic.strip("/") == topic.strip("/")]
        if not links:
            choices = ", ".join(sorted({link.topic for link in strings})) or "none"
            raise GazeError(f"{path}: no String markers on {topic}; choose from: {choices}")
        camera = image_topic(path, reader, images)
        frames = read_messages(path, reader, [link for link in reader.connections if link.topic == camera])
        _, image, recorded = next(frames, (None, None, 0.0))
        if image is None:
            raise GazeError(f"{path}: holds no frames")
        stamp = image.header.stamp.sec + image.header.stamp.nanosec / 1e9
        zero = stamp if abs(stamp - recorded) < SAME_CLOCK else recorded
        return [(max(time - zero, 0), marker.data.strip()) for _, marker, time in read_messages(path, reader, links)]
