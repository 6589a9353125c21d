"""What tells one face from another. A description stays inside the face stage: it is never written or published."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import Delaunay

from nico_gaze.geometry.arrays import Image, Matrix, Numbers, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import fit_similarity
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.landmarks import view_of_landmarks
from nico_gaze.perception.faces.shape import WEIGHTS_FOLDER, average_face

SPACING = 0.003  # metres between the places at which the skin is read
SIDE = 96  # pixels of the picture that they are read from
TO_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -2, 2], [-2, 1, 1]], np.float32).T  # light, red and yellow
LOGARITHM = np.log(8 + np.arange(256, dtype=np.float32))  # in which a change of exposure is a constant
ONE_PICTURE = 0.1  # by which the likeness of two single pictures counts less than that of averages
MOST_SIGHTINGS = 40  # that an appearance averages, so that it follows the light


@cache
def _places() -> tuple[Numbers, Numbers]:
    """A grid over half of the face: each place's three landmarks on either side, and their weights."""
    points = average_face().points
    mirrored = np.linalg.norm(points[:, None] * [1, -1, 1] - points, axis=2).argmin(1)
    mesh = Delaunay(points[:, 1:])
    grid = np.stack(np.meshgrid(np.arange(SPACING / 2, 0.062, SPACING), np.arange(-0.11, 0.06, SPACING)), -1)
    grid = grid[mesh.find_simplex(grid) >= 0]
    triangles = mesh.find_simplex(grid)
    to_weights = mesh.transform[triangles]
    two = np.einsum("nij,nj->ni", to_weights[:, :2], grid - to_weights[:, 2])
    corners = mesh.simplices[triangles]
    return np.array([corners, mirrored[corners]]), np.c_[two, 1 - two.sum(1)].astype(np.float32)


def complexion(image: Image, lens: Lens, points: Vectors) -> Numbers:
    """The colours of a face, laid flat. Its two halves are merged, and the one toward the camera counts more."""
    shape, aimed = average_face(), view_of_landmarks(points)
    view = View(aimed.rotation, aimed.focal * SIDE / aimed.size[0], (SIDE, SIDE))
    corners, weights = _places()
    pixels = np.einsum("nk,snkd->snd", weights, view.pixels(points).astype(np.float32)[corners])
    picture = cv2.LUT(view.sample_smoothly(image, lens), LOGARITHM)
    left, right = cv2.remap(picture, np.ascontiguousarray(pixels), None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
    rotation, _, place = fit_similarity(shape.points, points, shape.weights)
    share = float(np.clip(0.5 - 1.2 * rotation[:, 1] @ place / np.linalg.norm(place), 0, 1))
    colours = (share * left + (1 - share) * right) @ TO_OPPONENTS
    return (colours - colours.mean(0)).ravel()


@dataclass(frozen=True)
class Describer:
    """Takes out of a complexion what all faces share, and what changes with pose and light."""

    average: Numbers
    changes: Matrix  # orthonormal rows
    removed: Numbers  # the share of each that is taken out

    def describe(self, colours: Numbers) -> Numbers:
        own = colours - self.average
        # Not `@`: at this size it would wake BLAS's threads, which then spin beside the next frames.
        own = own - np.einsum("c,cp->p", np.einsum("cp,p->c", self.changes, own) * self.removed, self.changes)
        return own / np.linalg.norm(own)

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **{name: values.astype(np.float16) for name, values in vars(self).items()})  # type: ignore[arg-type]


@cache
def shipped_describer() -> Describer:
    with np.load(WEIGHTS_FOLDER / "appearance.npz") as arrays:
        return Describer(**{name: values.astype(np.float32) for name, values in arrays.items()})


@dataclass(frozen=True, repr=False)
class Appearance:
    """One face, over all that has been seen of it."""

    average: Numbers
    newest: Numbers
    sightings: int = 1

    @classmethod
    def of(cls, image: Image, lens: Lens, points: Vectors) -> "Appearance":
        description = shipped_describer().describe(complexion(image, lens, points))
        return cls(description, description)

    def joined(self, later: "Appearance") -> "Appearance":
        sightings = min(self.sightings + 1, MOST_SIGHTINGS)
        return Appearance(self.average + (later.newest - self.average) / sightings, later.newest, sightings)

    def unlikeness(self, other: "Appearance") -> float:
        """0 for the same picture, and about 1 for a stranger."""
        averages = self.average @ other.average / np.linalg.norm(self.average) / np.linalg.norm(other.average)
        return 1 - float(max(averages, self.newest @ other.newest - ONE_PICTURE))
