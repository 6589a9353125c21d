"""Readers of labelled eyes. A new one is a function that yields nothing for a folder that is not its kind."""

from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import BadZipFile

from scipy.io.matlab import MatReadError

from nico_gaze.datasets.columbia import read_columbia_patches
from nico_gaze.datasets.mpii_faces import read_mpiifacegaze
from nico_gaze.datasets.normalised import read_mpiigaze, read_multiview
from nico_gaze.datasets.paging import paged
from nico_gaze.datasets.photos import read_columbia_photos, read_metahuman
from nico_gaze.datasets.pointing import read_pointing
from nico_gaze.datasets.portraits import read_portraits
from nico_gaze.datasets.recordings import read_recordings
from nico_gaze.datasets.renders import read_renders
from nico_gaze.datasets.sample import EyeSample
from nico_gaze.errors import GazeError

READERS: dict[str, Callable[[Path], Iterator[EyeSample]]] = {
    "portraits": read_portraits,
    "our recordings": read_recordings,
    "our renders": read_renders,
    "Columbia's patches": read_columbia_patches,
    "Columbia's photos": read_columbia_photos,
    "Pointing'04": read_pointing,
    "MetaHuman": read_metahuman,
    "MPIIGaze": read_mpiigaze,
    "MPIIFaceGaze": read_mpiifacegaze,
    "UT Multiview": read_multiview,
}


def read_eye_set(folder: Path) -> list[EyeSample]:
    if not folder.is_dir():
        raise GazeError(f"{folder}: no such folder")
    for kind, read in READERS.items():
        try:
            if samples := paged(read(folder)):
                return samples
        except (KeyError, ValueError, IndexError, MatReadError, BadZipFile) as error:
            raise GazeError(f"{folder}: laid out like {kind}, but its labels cannot be read: {error!r}") from error
    raise GazeError(f"{folder}: holds no faces from any of: {', '.join(READERS)}")
