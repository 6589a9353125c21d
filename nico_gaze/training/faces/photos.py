"""The whole faces in folders of Pointing'04, of portraits, and of rendered people."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nico_gaze.datasets import pointing, portraits
from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sheets import label_files, read_sheet
from nico_gaze.media.sources import image_files, read_image
from nico_gaze.perception.faces.fit import Fit
from nico_gaze.perception.faces.mesh_finder import MeshFinder


@dataclass(frozen=True)
class FacePhoto:
    person: str  # the kind of data set, a slash, and a name
    image: Image
    lens: Lens
    fit: Fit


def _photos(folder: Path) -> Iterator[tuple[str, Image, Lens]]:
    for stare in pointing.find_stares(folder):
        yield stare.person, read_image(stare.path), pointing.LENS
    for path in image_files(folder) if (folder / portraits.MARK).exists() else []:
        yield f"portraits/{path.stem}", *portrait_view_of(read_image(path))
    for path in label_files(folder):
        for picture, label in read_sheet(path):
            size, focal = len(picture), label["focal"]
            yield f"rendered/{path.stem}", picture, Lens((size, size), (focal, focal), ((size - 1) / 2,) * 2)


def read_faces(folders: Iterable[Path]) -> Iterator[FacePhoto]:
    """The surest face in each photo."""
    finder = MeshFinder()
    for person, image, lens in (photo for folder in folders for photo in _photos(folder)):
        if fit := next(finder.search(image, lens, 1, at_once=True, wanted=lambda _: True), None):
            yield FacePhoto(person, image, lens, fit)
