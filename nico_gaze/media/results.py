"""Writing results as JSON Lines or CSV, and overlays as pictures or video."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import cv2
from scipy.spatial.transform import Rotation

from nico_gaze.attention.stage import Person, Result
from nico_gaze.errors import GazeError
from nico_gaze.geometry.directions import Array
from nico_gaze.media.sources import FOLDER_RATE, IMAGE_SUFFIXES

Record = dict[str, Any]

VIDEO_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
FRAME_COLUMNS = ["frame", "stamp", "source", "frame_id"]
PERSON_COLUMNS = ["id", "attended", "probability", "dwell", "sigma", "yaw", "pitch", "eyes_usable", "calibration_fits"]
PERSON_COLUMNS += ["personalised"]
LAST_COLUMNS = ["sigma_yaw", "sigma_pitch"]
VECTOR_COLUMNS = {"origin": "xyz", "direction": "xyz", "table_point": "xy", "head_orientation": "xyzw"}


def _rounded(values: Array | None) -> Any:
    return None if values is None else values.round(6).tolist()


def _person_record(person: Person) -> Record:
    return {
        "id": person.id,
        "origin": _rounded(person.origin),
        "direction": _rounded(person.direction),
        "sigma": round(person.sigma, 5),
        "sigma_yaw": round(person.sigma_yaw, 5),
        "sigma_pitch": round(person.sigma_pitch, 5),
        "table_point": _rounded(person.table_point),
        "attended": person.attended,
        "probability": round(person.probability, 4),
        "probabilities": {target or "": round(value, 4) for target, value in person.probabilities.items()},
        "dwell": round(person.dwell, 4),
        "table_covariance": _rounded(person.table_covariance),
        "yaw": round(person.yaw, 5),
        "pitch": round(person.pitch, 5),
        "head_orientation": _rounded(Rotation.from_matrix(person.head_rotation).as_quat()),
        "eyes_usable": person.eyes_usable,
        "eye_distance": person.eye_distance and round(person.eye_distance, 4),
        "calibration_fits": person.calibration_fits,
        "personalised": person.personalised,
    }


def frame_record(number: int, source: str, result: Result) -> Record:
    people = [_person_record(person) for person in result.people]
    return {
        "frame": number,
        "stamp": round(result.stamp, 6),
        "source": source,
        "frame_id": result.frame_id,
        "people": people,
    }


def as_text(value: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def json_writer(file: TextIO) -> Callable[[Record], None]:
    return lambda record: print(json.dumps(record), file=file, flush=True)


def csv_writer(file: TextIO) -> Callable[[Record], None]:
    """One row a person, and one for a frame without people."""
    writer = csv.writer(file)
    vectors = [(name, index, axis) for name, axes in VECTOR_COLUMNS.items() for index, axis in enumerate(axes)]
    writer.writerow(FRAME_COLUMNS + PERSON_COLUMNS + [f"{name}_{axis}" for name, _, axis in vectors] + LAST_COLUMNS)

    def write(record: Record) -> None:
        for person in record["people"] or [{}]:
            cells = [record[name] for name in FRAME_COLUMNS] + [person.get(name) for name in PERSON_COLUMNS]
            cells += [person[name][index] if person.get(name) else None for name, index, _ in vectors]
            cells += [person.get(name) for name in LAST_COLUMNS]
            writer.writerow(map(as_text, cells))
        file.flush()

    return write


RECORD_WRITERS = {".jsonl": json_writer, ".csv": csv_writer}


@contextmanager
def overlay_writer(path: Path) -> Iterator[Callable[[Array, float], None]]:
    """Takes pictures with their stamps. A video keeps real time; further pictures are numbered files."""
    suffix = path.suffix.lower()
    if suffix not in VIDEO_CODECS and suffix not in IMAGE_SUFFIXES:
        raise GazeError(f"{path}: an overlay must end in .png, .jpg or one of {', '.join(VIDEO_CODECS)}")
    video: cv2.VideoWriter | None = None
    size, count, last, owed = (0, 0), 0, 0.0, 0.0

    def write(picture: Array, stamp: float) -> None:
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
