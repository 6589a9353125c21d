"""What tells one face from another. A description stays inside the face stage: it is never written or published.

Two faces in one light, or behind one mask, look alike. Three things keep that from counting as evidence: the changes
that pose and light make are taken out, covered regions are left out, and what two faces share of those changes is
subtracted from their similarity.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Matrix, Numbers, Vector
from nico_gaze.perception.faces.flat_face import COLUMNS, FlatFace, normals
from nico_gaze.perception.faces.shape import WEIGHTS_FOLDER

LOGARITHM = np.log(8 + np.arange(256, dtype=np.float32))  # in which a change of exposure is a constant
NEIGHBOURHOOD = 2.0  # pixels of the flat face; a Gaussian's sigma
NOISE = 0.06  # the contrast below which texture is not amplified
CONDITIONS = 30  # how many of the largest changes stand for a picture's conditions
SHARED = 0.75  # the similarity that is discounted for each unit of shared conditions
UNDECIDED = 0.2  # the similarity that is as likely for one person as for two, in the same pose
PER_TURN, WIDEST_APART = 0.2, 0.7  # it is this much lower for each radian between the poses, up to so many
NATS = 40.0  # of evidence for each unit of similarity beyond that, when the whole face shows
# Behind a mask, or between a cap and a scarf, the cover's edge makes strangers alike. Looks alone are then never sure.
HALF_COVERED, MOST_WHEN_COVERED = 0.58, 2.5
COVERED_ALLOWANCE = 1.2  # the mesh fits such a face badly, so two pictures of it differ more
SHORTEST = 0.85  # averages are not scaled up from shorter than this, because that makes strangers more alike too
REPEATED = 0.9  # the similarity from which a picture is the last one again, and adds no evidence
MOST_SIGHTINGS = 20  # that an appearance averages, so that it follows the light


@cache
def _half() -> tuple[Numbers, Numbers]:
    """Which pixels of the flat face's right half are skin, and how much of each one's neighbourhood is."""
    is_skin = normals()[:, COLUMNS // 2 :, 0] > 0.2
    return is_skin, _blurred(is_skin.astype(np.float32))[is_skin]


def _blurred(half: Numbers) -> Numbers:
    return cv2.GaussianBlur(half, (0, 0), NEIGHBOURHOOD, borderType=cv2.BORDER_REFLECT)


def local_mean(values: Numbers) -> Numbers:
    """Around each pixel of skin."""
    is_skin, share = _half()
    half = np.zeros(is_skin.shape, np.float32)
    half[is_skin] = values
    return _blurred(half)[is_skin] / share


def texture(face: FlatFace) -> Numbers:
    """Detail without the shading, over the local contrast. The halves are merged, and the nearer one counts more."""
    brightness = LOGARITHM[face.picture]
    share = float(np.clip(0.5 + 1.2 * face.to_camera[1], 0, 1))
    merged = (share * brightness + (1 - share) * brightness[:, ::-1])[:, COLUMNS // 2 :][_half()[0]]
    detail = merged - local_mean(merged)
    return detail / np.sqrt(local_mean(detail**2) + NOISE**2)


@dataclass(frozen=True, repr=False)
class Appearance:
    """One face, averaged over the different pictures that have been seen of it."""

    own: Numbers  # what is this face's own; of length 1 for a single picture
    conditions: Numbers  # how far its pose and light went along each of the largest changes
    visible: float  # the share of the face that could be read
    to_camera: Vector  # in the head's frame
    newest: Numbers  # the last picture's `own`
    sightings: int = 1

    def joined(self, later: "Appearance") -> "Appearance":
        if later.sightings == 1 and self.newest @ later.newest > REPEATED:
            return self
        sightings = min(self.sightings + later.sightings, MOST_SIGHTINGS)
        share = min(later.sightings, MOST_SIGHTINGS / 2) / sightings
        return Appearance(
            self.own + share * (later.own - self.own),
            self.conditions + share * (later.conditions - self.conditions),
            self.visible + share * (later.visible - self.visible),
            self.to_camera + share * (later.to_camera - self.to_camera),
            later.newest,
            sightings,
        )

    def evidence(self, other: "Appearance") -> float:
        """The log likelihood ratio of one person against two. It goes to 0 as less of the face shows."""
        lengths = float(np.linalg.norm(self.own) * np.linalg.norm(other.own))
        similarity = self.own @ other.own / max(lengths, SHORTEST) - SHARED * self.conditions @ other.conditions
        undecided = UNDECIDED - PER_TURN * min(math.dist(self.to_camera, other.to_camera), WIDEST_APART)
        visible = math.sqrt(self.visible * other.visible)
        evidence = float(NATS * visible * (similarity - undecided))
        return min(evidence + COVERED_ALLOWANCE, MOST_WHEN_COVERED) if visible < HALF_COVERED else evidence


@dataclass(frozen=True)
class Describer:
    """Takes out of a texture what all faces share, and what changes with pose and light."""

    average: Numbers
    changes: Matrix  # orthonormal rows, the largest change first
    removed: Numbers  # the share of each that is taken out
    strongest: Numbers  # the local variance of what is left, above which it is a cover's edge or a shadow's
    faintest: Numbers  # the local variance of a texture, below which it is plain cloth or blown out
    common: Matrix  # orthonormal rows that whole groups of faces still share after that; they are taken out last

    def separate(self, skin: Numbers) -> tuple[Numbers, Numbers]:
        """What is left of a texture, and how much it has of each change."""
        deviation = skin - self.average
        # Not `@`: at this size it would wake BLAS's threads, which then spin beside the next frames.
        amounts = np.einsum("cp,p->c", self.changes, deviation)
        return deviation - np.einsum("c,cp->p", amounts * self.removed, self.changes), amounts

    def describe(self, face: FlatFace) -> Appearance:
        skin = texture(face)
        own, amounts = self.separate(skin)
        too_strong = np.maximum(local_mean(own**2) / self.strongest, 1)
        too_faint = np.minimum(local_mean(skin**2) / self.faintest, 1)
        weights = (too_faint / too_strong) ** 2
        own = own * weights
        own = own - (self.common @ own) @ self.common
        own = own / (np.linalg.norm(own) + 1e-9)
        return Appearance(own, amounts[:CONDITIONS] / len(skin) ** 0.5, float(weights.mean()), face.to_camera, own)

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **{name: values.astype(np.float16) for name, values in vars(self).items()})  # type: ignore[arg-type]


@cache
def shipped_describer() -> Describer:
    with np.load(WEIGHTS_FOLDER / "appearance.npz") as arrays:
        return Describer(**{name: values.astype(np.float32) for name, values in arrays.items()})
