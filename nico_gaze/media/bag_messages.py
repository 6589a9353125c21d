"""A bag's messages, with pictures in place of its images. What cannot be decoded is left out, with a note."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nico_gaze.errors import GazeError
from nico_gaze.media.bag_reader import BagReader
from nico_gaze.media.bag_records import Link
from nico_gaze.media.bag_types import IMAGE_TYPES, deserialize
from nico_gaze.media.image_topics import ImageTopic, Picture

MOST_BAD_IMAGES = 30  # at the start of a topic, before it is refused


def note_unreadable(reader: BagReader, topic: str, recorded: float, cause: object) -> None:
    first = f"the first at {reader.since_start(recorded)}: {' '.join(str(cause).split())}"
    reader.note(topic, f"messages on {topic} that cannot be read are left out ({first})")


class _Pictures:
    """One topic's, from the first that can be read. That one is the recording's first frame for every reader."""

    def __init__(self, path: Path, reader: BagReader, topic: str) -> None:
        self._path, self._reader, self._topic = path, reader, topic
        self._images = ImageTopic()
        self._has_begun = False
        self._errors: list[GazeError] = []

    def add(self, message: Any, recorded: float) -> list[Picture]:
        return self._readable(self._images.add(message, recorded))

    def finish(self) -> list[Picture]:
        return self._readable(self._images.finish())

    def check_begun(self) -> None:
        if self._has_begun:
            return
        if self._errors:
            raise GazeError(f"{self._path}: the images on {self._topic} cannot be read: {self._errors[0]}")
        if codec := self._images.codec:
            raise GazeError(f"{self._path}: the {codec} video on {self._topic} has no key frame to start from")
        raise GazeError(self._reader.loss or f"{self._path}: holds no images on {self._topic}")

    def _readable(self, pictures: list[Picture]) -> list[Picture]:
        if lost := self._images.take_lost():
            where = f"from {self._reader.since_start(lost[0])}"
            what = f"the video on {self._topic} lacks packets {where}, so its pictures up to a key frame are left out"
            self._reader.note(f"{self._topic} video {'later' if self._has_begun else 'start'}", what)
        while pictures and not self._has_begun:
            try:
                pictures[0].to_bgr()
                self._has_begun = True
            except GazeError as error:
                note_unreadable(self._reader, self._topic, pictures.pop(0).received, error)
                self._errors.append(error)
                if len(self._errors) == MOST_BAD_IMAGES:
                    self.check_begun()
        return pictures


def read_messages(path: Path, reader: BagReader, links: Sequence[Link]) -> Iterator[tuple[str, Any, float]]:
    """Each message or `Picture`, with its topic and the time it was recorded."""
    cameras = {link.topic: _Pictures(path, reader, link.topic) for link in links if link.msgtype in IMAGE_TYPES}

    def held_back() -> list[tuple[str, Picture, float]]:
        last = [(topic, picture, picture.received) for topic in cameras for picture in cameras[topic].finish()]
        return sorted(last, key=lambda entry: entry[2])

    for entry in reader.entries(links):
        if entry is None:
            yield from held_back()
            continue
        link, nanoseconds, data = entry
        recorded = nanoseconds / 1e9
        try:
            message = deserialize(link, data)
        except Exception:  # damage, or a definition that does not fit, can fail in any way
            note_unreadable(reader, link.topic, recorded, f"it is damaged, or not the {link.msgtype} that we know")
            continue
        if link.topic in cameras:
            yield from (
                (link.topic, picture, picture.received) for picture in cameras[link.topic].add(message, recorded)
            )
        else:
            yield link.topic, message, recorded
    yield from held_back()
    for camera in cameras.values():
        camera.check_begun()
