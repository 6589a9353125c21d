"""Labelled pictures as two files: `00012.jpg`, stacked from top to bottom, and `00012.json`, their labels."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Image


def write_sheet(path: Path, pictures: Sequence[tuple[Image, dict[str, Any]]], person: dict[str, Any]) -> None:
    """The labels are written last, so a sheet with labels is complete."""
    images, labels = zip(*pictures, strict=True)
    path.with_suffix(".jpg").write_bytes(
        cv2.imencode(".jpg", np.vstack(images), [cv2.IMWRITE_JPEG_QUALITY, 96])[1].tobytes()
    )
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"version": 1, **person, "pictures": labels}))


def label_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]" * 5 + ".json"))


def read_sheet(path: Path) -> Iterator[tuple[Image, dict[str, Any]]]:
    """Each picture of one person, with its labels and the person's."""
    person = json.loads(path.read_bytes())
    sheet = cv2.imread(str(path.with_suffix(".jpg")))
    if sheet is None:
        raise GazeError(f"{path.with_suffix('.jpg')}: missing or damaged; delete {path.name} to go on without it")
    labels = person.pop("pictures")
    for picture, label in zip(np.split(sheet, len(labels)), labels, strict=True):
        yield picture, person | label
