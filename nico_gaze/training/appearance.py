"""Learning what changes in a face's picture while the person stays the same."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.datasets import pointing, portraits
from nico_gaze.datasets.sample import STRIP
from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sources import image_files, read_image
from nico_gaze.perception.faces.appearance import Describer, complexion
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.tracker import FaceTracker

CHANGES = 120
PORTRAIT_WEIGHT = 0.15  # portraits differ in their light above all, but also in who they show
Complexions = Mapping[str, Sequence[Numbers]]  # by person


def _photos(folder: Path) -> Iterator[tuple[str, Image, Lens]]:
    for stare in pointing.find_stares(folder):
        if abs(stare.pan) <= 45 and stare.tilt <= 15:
            yield stare.person, read_image(stare.path), pointing.LENS
    for path in image_files(folder) if (folder / portraits.MARK).exists() else []:
        yield path.stem, *portrait_view_of(read_image(path))


def read_complexions(folders: Iterable[Path]) -> Complexions:
    finder = MeshFinder()
    people: dict[str, list[Numbers]] = defaultdict(list)
    for person, image, lens in (photo for folder in folders for photo in _photos(folder)):
        faces = FaceTracker(finder, STRIP, recognises=False).track(Shot(Camera.LEFT, image, 0.0, lens, "")).faces
        people[person] += [complexion(image, lens, face.points) for face in faces[:1]]
    return people


def learn_describer(people: Complexions) -> Describer:
    seen_often = [np.array(faces) for faces in people.values() if len(faces) > 1]
    seen_once = np.array([faces[0] for faces in people.values() if len(faces) == 1])
    if not seen_often or len(seen_once) <= CHANGES:
        raise GazeError(f"--appearance needs Pointing'04, and a folder of over {CHANGES} portraits")
    average = (np.vstack(seen_often).mean(0) + seen_once.mean(0)) / 2
    deviations = np.vstack([*(faces - faces.mean(0) for faces in seen_often), PORTRAIT_WEIGHT * (seen_once - average)])
    _, spreads, directions = np.linalg.svd(deviations, full_matrices=False)
    return Describer(average, directions[:CHANGES], 1 - spreads[CHANGES] / spreads[:CHANGES])
