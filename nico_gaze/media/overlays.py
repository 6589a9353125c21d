"""Writing overlays as pictures or video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.media.sources import FOLDER_RATE, IMAGE_SUFFIXES

VIDEO_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


@contextmanager
def overlay_writer(path: Path) -> Iterator[Callable[[Image, float], None]]:
    """Takes pictures with their stamps. A video keeps real time; further pictures are numbered files."""
    suffix = path.suffix.lower()
    if suffix not in VIDEO_CODECS and suffix not in IMAGE_SUFFIXES:
        raise GazeError(f"{path}: an overlay must end in .png, .jpg or one of {', '.join(VIDEO_CODECS)}")
    video: cv2.VideoWriter | None = None
    size, count, last, owed = (0, 0), 0, 0.0, 0.0

    def write(picture: Image, stamp: float) -> None:
        nonlocal video, size, count, last, owed
        if count == 0:
            path.parent.mkdir(parents=True, exist_ok=True)
        if suffix in IMAGE_SUFFIXES:
            target = path.with_stem(f"{path.stem}_{count:05}") if count else path
            target.write_bytes(cv2.imencode(suffix, picture)[1].tobytes())
        else:
            if video is None:
                size = picture.shape[1], picture.shape[0]
                video = cv2.VideoWriter(
                    str(path.resolve()), cv2.VideoWriter.fourcc(*VIDEO_CODECS[suffix]), FOLDER_RATE, size
                )
                if not video.isOpened():
                    raise GazeError(f"{path}: cannot write a video here")
            owed += (stamp - last) * FOLDER_RATE if count and 0 < stamp - last < 1 else 1
            while owed > 0.5:
                video.write(cv2.resize(picture, size))
                owed -= 1
        count, last = count + 1, stamp

    try:
        yield write
    finally:
        if video is not None:
            video.release()
    # OpenCV's writer reports no failure, but a file that it could not finish does not open.
    if video is not None and cv2.VideoCapture(str(path.resolve())).get(cv2.CAP_PROP_FRAME_COUNT) < 1:
        raise GazeError(f"{path}: could not be finished; is the disk full?")
