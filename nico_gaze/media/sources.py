"""Frames from an image, a folder or a video."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from natsort import natsorted, ns

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.media.stills import MAX_IMAGE_BYTES, decode
from nico_gaze.media.videos import video_frames

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
FOLDER_RATE = 30.0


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


def image_frames(files: Sequence[Path | None], rate: float) -> Generator[Frame, None, None]:
    """A missing file leaves its time empty."""
    return (Frame(read_image(file), number / rate, file.name) for number, file in enumerate(files) if file)


def file_frames(path: Path, rate: float = FOLDER_RATE) -> Generator[Frame, None, None]:
    """A video's frames at their own times, or images at `rate` a second."""
    if files := image_files(path):
        return image_frames(files, rate)
    if not path.exists():
        raise GazeError(f"{path}: no such file or folder")
    if path.is_dir():
        raise GazeError(f"{path}: holds no images ({', '.join(sorted(IMAGE_SUFFIXES))})")
    return video_frames(path)


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decodes the next frames on another thread while this one is processed."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, frames, None) for _ in range(3))
        while frame := coming.popleft().result():
            coming.append(reader.submit(next, frames, None))
            yield frame
