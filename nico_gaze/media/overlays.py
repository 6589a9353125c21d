"""Writing overlays as pictures or video."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

import cv2

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Image
from nico_gaze.media.sources import FOLDER_RATE, IMAGE_SUFFIXES

VIDEO_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


Writer = Callable[[Image, float], None]  # takes a picture and its stamp


class _Video:
    """Keeps real time, by repeating or dropping pictures."""

    def __init__(self, scratch: Path, path: Path) -> None:
        self._scratch, self._path = scratch, path
        self._writer: cv2.VideoWriter | None = None
        self._size, self._stamp, self._owed = (0, 0), -math.inf, 0.0

    def write(self, picture: Image, stamp: float) -> None:
        if self._writer is None:
            self._size = picture.shape[1], picture.shape[0]
            codec = cv2.VideoWriter.fourcc(*VIDEO_CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(str(self._scratch.resolve()), codec, FOLDER_RATE, self._size)
            if not self._writer.isOpened():
                raise GazeError(f"{self._path}: cannot write a video here")
        elapsed, self._stamp = stamp - self._stamp, stamp
        self._owed += elapsed * FOLDER_RATE if 0 < elapsed < 1 else 1
        while self._owed > 0.5:
            self._writer.write(picture if picture.shape[1::-1] == self._size else cv2.resize(picture, self._size))
            self._owed -= 1

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()


@contextmanager
def _video_writer(path: Path) -> Iterator[Writer]:
    with replacing(path) as scratch:
        with closing(_Video(scratch, path)) as video:
            yield video.write
        # OpenCV's writer reports no failure, but a file that it could not finish does not open.
        if scratch.exists() and cv2.VideoCapture(str(scratch.resolve())).get(cv2.CAP_PROP_FRAME_COUNT) < 1:
            raise GazeError(f"{path}: could not be finished; is the disk full?")


@contextmanager
def _picture_writer(path: Path) -> Iterator[Writer]:
    with ExitStack() as files:
        numbers = itertools.count()

        def write(picture: Image, _: float) -> None:
            number = next(numbers)
            scratch = files.enter_context(replacing(path.with_stem(f"{path.stem}_{number:05}") if number else path))
            scratch.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())

        yield write


def overlay_writer(path: Path) -> AbstractContextManager[Writer]:
    """A video, or numbered pictures. Earlier ones are replaced only if the run succeeds."""
    if path.suffix.lower() in VIDEO_CODECS:
        return _video_writer(path)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return _picture_writer(path)
    raise GazeError(f"{path}: an overlay must end in .png, .jpg or one of {', '.join(VIDEO_CODECS)}")
