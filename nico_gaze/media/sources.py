"""Frames from an image, a folder or a video."""

import itertools
import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
from natsort import natsorted, ns

from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import IMAGE_SIDES
from nico_gaze.media.pairing import Pairer
from nico_gaze.media.pixels import decode

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
FOLDER_RATE = 30.0
MAX_IMAGE_BYTES = 250_000_000
LONGEST_DAMAGE = 1000  # frames of a video that may be unreadable before it counts as ended


def read_image(path: Path) -> Image:
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise GazeError(f"larger than the limit of {MAX_IMAGE_BYTES // 10**6} MB for an image")
        return decode(path.read_bytes())
    except GazeError as error:
        raise GazeError(f"{path}: {error}") from error


def image_files(source: Path) -> list[Path]:
    """A folder's images in natural order, those that a pattern matches, or the one that `source` is."""
    paths = [path for path in source.iterdir() if not path.name.startswith(".")] if source.is_dir() else [source]
    if "*" in source.name and not source.exists():
        paths = list(source.parent.glob(source.name))
    return natsorted(
        (p for p in paths if p.suffix.lower() in IMAGE_SUFFIXES and p.is_file()), alg=ns.PATH | ns.IGNORECASE
    )


def usual_size(source: Path) -> tuple[int, int]:
    """Of most of its first images."""
    sizes = [read_image(path).shape[:2] for path in image_files(source)[:5]]
    rows, columns = max(sizes, key=sizes.count, default=(0, 0))
    return columns, rows


def _video_frames(path: Path) -> Generator[Frame, None, None]:
    threads = max(cv2.getNumberOfCPUs() - 1, 1)  # leaves the pipeline a core
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # a phone stores its video sideways, with a note to turn it
    period, stamp = 1 / max(capture.get(cv2.CAP_PROP_FPS), 1), -math.inf
    try:
        if max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)) > IMAGE_SIDES[1]:
            raise GazeError(f"{path}: larger than the limit of {IMAGE_SIDES[1]} pixels a side")
        while (read := capture.read())[0]:
            position = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp = position if position > stamp else stamp + period  # some containers keep no times
            yield Frame(read[1], stamp, path.name)
        if stamp == -math.inf:
            raise GazeError(f"{path}: not a readable image, video or bag")
        # OpenCV reports damage as the end of the file, but then reads on.
        if any(capture.grab() for _ in range(LONGEST_DAMAGE)):
            raise GazeError(f"{path}: damaged after {stamp:.1f} s; re-encode it with ffmpeg to read the rest")
    finally:
        capture.release()


def file_frames(path: Path, rate: float = FOLDER_RATE) -> Generator[Frame, None, None]:
    """A video's frames at their own times, or images at `rate` a second."""
    if files := image_files(path):
        return (Frame(read_image(file), number / rate, file.name) for number, file in enumerate(files))
    if not path.exists():
        raise GazeError(f"{path}: no such file or folder")
    if path.is_dir():
        raise GazeError(f"{path}: holds no images ({', '.join(sorted(IMAGE_SUFFIXES))})")
    return _video_frames(path)


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decodes the next frames on another thread while this one is processed."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(3))
        while frame := coming.popleft().result():
            coming.append(reader.submit(next, frames, None))
            yield frame


def pair_by_time(frames: Iterable[tuple[Camera, Frame, float]]) -> Iterator[dict[Camera, Frame]]:
    """Pairs from (camera, frame, arrival time), as they would have been made live."""
    pairer: Pairer[Frame] = Pairer()
    return filter(None, (pairer.add(camera, frame, frame.stamp, arrival) for camera, frame, arrival in frames))


def pair_in_order(left: Iterable[Frame], right: Iterable[Frame]) -> Iterator[dict[Camera, Frame]]:
    """The n-th frame of each; when one source ends, the other goes on alone."""
    for pair in itertools.zip_longest(left, right):
        yield {camera: frame for camera, frame in zip(Camera, pair, strict=True) if frame}
