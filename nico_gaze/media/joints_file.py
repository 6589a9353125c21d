"""A CSV file of the neck's angles: for each image by its name, or for a video by time."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.media.csv_files import read_csv
from nico_gaze.scene.neck import NeckHistory

Angles = dict[str, float]  # by joint


def _in_radians(angles: Angles) -> bool:
    return all(abs(angle) <= math.pi for angle in angles.values())


def _by_image(frames: Iterable[Frame], angles: dict[str, Angles], path: Path, neck: NeckHistory) -> Iterator[Frame]:
    for frame in frames:
        # Without this check, an image would silently take its neighbour's angles.
        if frame.source not in angles or not _in_radians(angles[frame.source]):
            raise GazeError(f"{path}: has no angles in radians for {frame.source}")
        neck.add(frame.stamp, angles[frame.source])
        yield frame


def _by_time(frames: Iterable[Frame], readings: list[tuple[float, Angles]], neck: NeckHistory) -> Iterator[Frame]:
    coming, newest = deque(sorted(readings, key=lambda reading: reading[0])), -math.inf
    for frame in frames:
        while coming and newest <= frame.stamp:  # as far as the first reading after the frame
            newest, angles = coming.popleft()
            neck.add(newest, angles)
        yield frame


def with_joints(frames: Iterable[Frame], path: Path, neck: NeckHistory) -> Iterator[Frame]:
    """The frames, with their angles going into `neck` on the way."""
    yaw, pitch = neck.neck.joints
    rows = read_csv(path, yaw)
    try:
        angles = [{joint: float(row[joint.lower()]) for joint in (yaw, pitch)} for row in rows]
        if not any("time_s" in row for row in rows):
            return _by_image(frames, dict(zip([row["image"] for row in rows], angles, strict=True)), path, neck)
        times = [float(row["time_s"]) for row in rows]
    except KeyError as error:
        raise GazeError(f"{path}: a row lacks {error}; each needs image or time_s, {yaw} and {pitch}") from error
    except ValueError as error:
        raise GazeError(f"{path}: {str(error).rpartition(': ')[2]} is not a plain number") from error
    if not all(map(_in_radians, angles)) or not all(map(math.isfinite, times)):
        raise GazeError(f"{path}: the times must be in seconds, and the angles in radians")
    return _by_time(frames, list(zip(times, angles, strict=True)), neck)
