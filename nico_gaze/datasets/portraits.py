"""Portraits of people who look into the camera: one photo a person, beside a file named `eye-contact.txt`."""

from collections.abc import Iterator
from pathlib import Path

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.datasets.whole_faces import Photo, samples_of
from nico_gaze.geometry.directions import direction_from_angles
from nico_gaze.media.sources import image_files

MARK = "eye-contact.txt"


def read_portraits(folder: Path) -> Iterator[EyeSample]:
    """The folder's name is the set's."""
    paths = image_files(folder) if (folder / MARK).exists() else []
    source, at_the_camera = folder.resolve().name, direction_from_angles([0, 0])
    return samples_of([Photo(path, f"{source}/{path.stem}", at_the_camera) for path in paths])
