"""From labelled photos of whole faces to samples, through the pipeline's own face stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
from tqdm import tqdm

from nico_gaze.capture import Shot
from nico_gaze.datasets.sample import STRIP, EyeSample
from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Image, Vector
from nico_gaze.geometry.directions import angles_from_direction, optical_frame
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sources import read_image
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.tracker import FaceTracker
from nico_gaze.perception.gaze.sighting import head_angles
from nico_gaze.perception.head.pose import fit_head

LONGEST_SIDE = 1600
PORTRAIT_FOCAL = 3.0  # image widths


@dataclass(frozen=True)
class Photo:
    path: Path
    person: str
    direction: Vector  # of the gaze, in an optical frame
    lens: Lens | None = None  # if it is known, that frame is the camera's; if not, it is aimed at the face
    real: bool = True


def portrait_view_of(image: Image) -> tuple[Image, Lens]:
    """A photo from an unknown camera, no larger than is useful, and a lens such as portraits are taken with."""
    scale = min(LONGEST_SIDE / max(image.shape), 1)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = image.shape[:2]
    focal = PORTRAIT_FOCAL * columns
    return image, Lens((columns, rows), (focal, focal), ((columns - 1) / 2, (rows - 1) / 2))


def samples_of(photos: Sequence[Photo]) -> Iterator[EyeSample]:
    """The largest face in each photo. A photo without a face is left out."""
    if not photos:
        return
    tracker = FaceTracker(MeshFinder(), STRIP)
    for photo in tqdm(photos, unit="photo", disable=None):
        image = read_image(photo.path)
        image, lens = (image, photo.lens) if photo.lens else portrait_view_of(image)
        tracker.reset()
        faces = tracker.track(Shot(Camera.LEFT, image, 0.0, lens, frame_id="")).faces
        if not faces:
            continue
        face = max(faces, key=lambda face: face.eye_pixels)
        level = face.strip_view.rotation
        direction = photo.direction if photo.lens else optical_frame(level[:, 2]) @ photo.direction
        yield EyeSample(
            photo.path.name,
            photo.person,
            face.strip,
            face.eye_centres,
            head=head_angles(face, fit_head(face)),
            gaze=angles_from_direction(direction @ level),
            real=photo.real,
            eye_pixels=face.eye_pixels,
            places=face.eye_places,
            outlines=face.eye_outlines,
        )
