"""Whole faces with the gaze in the file's name: Columbia's original photos, and the MetaHuman set."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from nico_gaze.datasets import columbia
from nico_gaze.datasets.sample import EyeSample
from nico_gaze.datasets.whole_faces import Photo, samples_of
from nico_gaze.geometry.directions import direction_from_angles

ANGLE = r"-?\d+(?:\.\d+)?"


def _read_photos(folder: Path, pattern: str, source: str, sign: int, real: bool) -> Iterator[EyeSample]:
    photos = []
    for path in sorted(folder.rglob("[!.]*")):
        if match := re.fullmatch(pattern, path.name, re.IGNORECASE):
            angles = sign * np.radians([float(match["yaw"]), float(match["pitch"])])
            photos.append(Photo(path, f"{source}/{match['person']}", direction_from_angles(angles), real=real))
    return samples_of(photos)


read_columbia_photos = partial(_read_photos, pattern=columbia.STEM + r"\.jpg", source="columbia", sign=1, real=True)
# Its authors' loader drops a letter after each angle, and negates both to match Columbia.
read_metahuman = partial(
    _read_photos,
    pattern=rf"(?P<person>.+)_[^_]+_[O0]P_(?P<pitch>{ANGLE})V?_(?P<yaw>{ANGLE})H?\.png",
    source="metahuman",
    sign=-1,
    real=False,
)
