"""A lab's own looks, from `nico-gaze validate --save`, in the layout of our renders."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.datasets.sample import STRIP, EyeSample
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image, Vector
from nico_gaze.geometry.directions import angles_from_direction
from nico_gaze.media.sheets import label_files, read_sheet, write_sheet
from nico_gaze.people.stage import Gazes
from nico_gaze.perception.gaze.sighting import head_angles
from nico_gaze.perception.head.pose import CameraHeads

SHEET = 500  # pictures; a JPEG holds at most 65,500 rows
ARRAYS = ("centres", "head", "gaze", "places")


class Recorder:
    def __init__(self, folder: Path, person: str) -> None:
        if (folder / "settings.json").exists():
            raise GazeError(f"{folder}: holds renders; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._person = folder, person
        self._pictures: list[tuple[Image, dict[str, Any]]] = []

    def add(self, view: CameraHeads, frame: Gazes, target: Vector) -> None:
        """The primary person's eyes, if this camera saw them."""
        camera = frame.cameras.get(view.seen.camera)
        if camera is None:
            return
        origin, target = camera.inverse().apply(np.array([frame.people[0].origin, target]))
        for face, head in zip(view.seen.faces, view.heads, strict=True):
            if math.dist(*(at / np.linalg.norm(at) for at in (origin, head.position))) < 0.05:
                gaze = angles_from_direction((target - origin) @ face.strip_view.rotation)
                values = face.eye_centres, head_angles(face, head), gaze, face.eye_places
                labels = {name: value.round(5).tolist() for name, value in zip(ARRAYS, values, strict=True)}
                self._pictures.append((face.strip, labels | {"pixels_a_metre": face.strip_scale}))

    def write(self) -> int:
        paths = (self._folder / f"{number:05}.json" for number in itertools.count())
        free = (path for path in paths if not path.exists() and not path.with_suffix(".jpg").exists())
        for start in range(0, len(self._pictures), SHEET):
            write_sheet(next(free), self._pictures[start : start + SHEET], {"person": self._person})
        return len(self._pictures)


def read_recordings(folder: Path) -> Iterator[EyeSample]:
    for path in [] if (folder / "settings.json").exists() else label_files(folder):
        for number, (strip, label) in enumerate(read_sheet(path)):
            centres, head, gaze, places = (np.array(label[name]) for name in ARRAYS)
            yield EyeSample(
                f"{path.stem}_{number}",
                f"recorded/{label['person']}",
                strip,
                centres,
                head,
                gaze,
                pixels_a_metre=label.get("pixels_a_metre", STRIP.pixels_a_metre),
                places=places,
            )
