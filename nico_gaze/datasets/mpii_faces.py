"""MPIIFaceGaze: whole images from laptops, with a calibration and a table of labels for each person."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.spatial.transform import Rotation

from nico_gaze.datasets.sample import STRIP, EyeSample, ScreenPoint
from nico_gaze.geometry.arrays import Angles, Numbers, RotationMatrix
from nico_gaze.geometry.directions import angles_from_direction
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.media.sources import read_image
from nico_gaze.perception.faces.landmarks import level_frame


def read_mat(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return loadmat(file, simplify_cells=True)


def camera_of(person: Path) -> Lens:
    """The file does not give the image's size, so it is taken as twice the centre."""
    content = read_mat(person / "Calibration/Camera.mat")
    (fx, _, cx), (_, fy, cy), _ = content["cameraMatrix"].tolist()
    return Lens((round(2 * cx), round(2 * cy)), (fx, fy), (cx, cy), coefficients=tuple(content["distCoeffs"]))


def screen_of(person: Path) -> Callable[[Numbers], ScreenPoint]:
    content = read_mat(person / "Calibration/screenSize.mat")
    pixels, size = (np.array([content[f"width_{unit}"], content[f"height_{unit}"]], float) for unit in ("pixel", "mm"))
    return lambda pixel: ScreenPoint(2 * pixel / pixels - 1, size / 1000)


def head_of(turn: Numbers, view: RotationMatrix) -> Angles:
    """Our head angles from their rotation vector, whose z points into the head. Their eyes are level."""
    return np.append(angles_from_direction(Rotation.from_rotvec(turn).apply([0, 0, -1]) @ view), 0)


def read_mpiifacegaze(folder: Path) -> Iterator[EyeSample]:
    for table in sorted(folder.rglob("p[0-9][0-9]/p[0-9][0-9].txt")):
        person, lens, screen = table.stem, camera_of(table.parent), screen_of(table.parent)
        for file, *cells in filter(None, map(str.split, table.read_text("utf-8-sig").splitlines())):
            pixel, landmarks, turn, _, centre, target = np.split(np.array(cells[:26], float), [2, 14, 17, 20, 23])
            corners = landmarks.reshape(6, 2)[:4]
            eye_pixels = corners[corners[:, 0].argsort()].reshape(2, 2, 2).mean(1)
            eyes, image = lens.unproject(eye_pixels), read_image(table.parent / file)
            focal = STRIP.pixels_a_metre * float(np.linalg.norm(centre)) / 1000
            view = View(level_frame(eyes.sum(0), eyes), focal, STRIP.size)
            yield EyeSample(
                f"{person}/{file}",
                f"mpii/{person}",
                view.sample_smoothly(image, lens),
                view.pixels(eyes),
                head_of(turn, view.rotation),
                angles_from_direction((target - centre) @ view.rotation),
                places=eye_pixels / image.shape[1::-1],
                screen=screen(pixel),
            )
