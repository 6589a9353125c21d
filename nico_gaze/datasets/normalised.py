"""MPIIGaze and UT Multiview: grey 60x36 crops of each eye, with vectors in the crop's optical frame."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from nico_gaze.datasets.mpii_faces import camera_of, head_of, read_mat, screen_of
from nico_gaze.datasets.sample import EyeSample, strip_of_patches
from nico_gaze.geometry.arrays import Image, Vector
from nico_gaze.geometry.directions import angles_from_direction, unit
from nico_gaze.media.stills import decode

CROP_METRES = 60 * 0.6 / 960  # seen from 0.6 m with a focal length of 960 pixels
SIDES = ("right", "left")  # the person's, so the image-left eye comes first


def _sample(name: str, person: str, eyes: Sequence[Sequence[Image]], **more: Any) -> EyeSample:
    """`eyes` holds each eye's crop, gaze vector and head rotation vector."""
    crops, gazes, turns = zip(*eyes, strict=True)
    head = np.mean([head_of(turn, np.eye(3)) for turn in turns], 0)
    gaze = angles_from_direction(unit(np.array(gazes)).sum(0))
    return EyeSample(name, person, *strip_of_patches(list(crops), CROP_METRES), head, gaze, **more)


def _whole_image_labels(person: Path, day: str) -> Mapping[int, dict[str, Any]]:
    """The screen point and the eyes' places, by image number, if `Data/Original` was unpacked too."""
    if not (annotations := person / day / "annotation.txt").exists():
        return {}
    lens, screen = camera_of(person), screen_of(person)
    return {
        number: {"screen": screen(row[24:26]), "places": lens.project(row[35:41].reshape(2, 3)) / lens.size}
        for number, row in enumerate(np.loadtxt(annotations, ndmin=2, encoding="utf-8-sig"), 1)
    }


def read_mpiigaze(folder: Path) -> Iterator[EyeSample]:
    for path in sorted(folder.rglob("p[0-9][0-9]/day[0-9][0-9].mat")):
        content, person = read_mat(path), path.parent.name
        more = _whole_image_labels(path.resolve().parents[2] / "Original" / person, path.stem)
        # A day with one image has lost its first axis.
        eyes = [
            zip(eye["image"].reshape(-1, 36, 60), eye["gaze"].reshape(-1, 3), eye["pose"].reshape(-1, 3), strict=True)
            for eye in (content["data"][side] for side in SIDES)
        ]
        for file, *pair in zip(np.atleast_1d(content["filenames"]), *eyes, strict=True):
            yield _sample(f"{person}/{path.stem}/{file}", f"mpii/{person}", pair, **more.get(int(Path(file).stem), {}))


def _multiview_eye(table: Path) -> Iterator[tuple[Image, Vector, Vector]]:
    """The crops lie in a zip beside the table, or in the folder that it unpacks to."""
    archive = table.with_suffix(".zip")
    crops = zipfile.Path(archive) if archive.exists() else table.with_suffix("")
    for number, row in enumerate(np.loadtxt(table, delimiter=",", usecols=range(6), ndmin=2, encoding="utf-8-sig")):
        yield cv2.cvtColor(decode((crops / f"{number:08}.bmp").read_bytes()), cv2.COLOR_BGR2GRAY), row[:3], row[3:]


def read_multiview(folder: Path) -> Iterator[EyeSample]:
    """The eight real cameras' views, under `test`; not the views under `synth`, which were made from them."""
    for table in sorted(folder.rglob("s[0-9][0-9]/test/[0-9][0-9][0-9]_left.csv")):
        person, target = table.parents[1].name, table.name[:3]
        eyes = (_multiview_eye(table.with_stem(f"{target}_{side}")) for side in SIDES)
        for camera, pair in enumerate(zip(*eyes, strict=True)):
            yield _sample(f"{person}/{target}/{camera}", f"multiview/{person}", pair)
