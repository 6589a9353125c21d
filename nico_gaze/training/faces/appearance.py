"""Learning what changes in a face's picture while the person stays the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Matrix
from nico_gaze.perception.faces.appearance import Describer, local_mean, texture
from nico_gaze.perception.faces.flat_face import MOST_TURN, FlatFace, lay_flat
from nico_gaze.training.faces.conditions import as_picture, in_random_conditions, lamp_overhead
from nico_gaze.training.faces.photos import FacePhoto

KINDS = ("pointing04/", "rendered/", "portraits/")  # with which each person's name begins
CHANGES, COMMON = 250, 4
COPIES = 2  # of each photo, in random conditions
# The weights of each kind of change, against a real person's from photo to photo.
RENDERED, COPY = 0.5, 0.3
PORTRAIT = 0.15  # portraits differ in their light above all, but also in who they show
STRONGEST, FAINTEST = 0.8, 0.1  # the quantiles of bare faces from which a region counts less
People = Mapping[str, Sequence[FlatFace]]


def flat_faces(photos: Iterable[FacePhoto]) -> People:
    people = defaultdict(list)
    for photo in photos:
        face = lay_flat(photo.image, photo.lens, photo.fit.points)
        if face.to_camera[0] > np.cos(MOST_TURN):
            people[photo.person].append(face)
    return people


def learn_describer(people: People) -> Describer:
    textures = {person: np.array([texture(face) for face in faces]) for person, faces in people.items()}
    real, rendered, portraits = ([own for person, own in textures.items() if person.startswith(kind)] for kind in KINDS)
    if not real or not portraits:
        raise GazeError("--appearance needs Pointing'04, and a folder of portraits")
    average = (np.vstack(real).mean(0) + np.vstack(portraits).mean(0)) / 2
    bare, faces = np.vstack(list(textures.values())), [face for own in people.values() for face in own]
    rng = np.random.default_rng(0)
    copies = [texture(replace(face, picture=in_random_conditions(face.picture, rng))) for face in faces * COPIES]
    deviations = np.vstack(
        [
            *(own - own.mean(0) for own in real),
            *(RENDERED * (own - own.mean(0)) for own in rendered),
            # Rendered people are made from one mesh, so they share much that tells real people apart.
            *(RENDERED * (own.mean(0) - average) for own in rendered),
            PORTRAIT * (np.vstack(portraits) - average),
            COPY * (copies - np.tile(bare, (COPIES, 1))),
        ]
    )
    _, variances, directions = np.linalg.svd(deviations.T @ deviations, hermitian=True)
    removed = 1 - np.sqrt(variances[CHANGES] / variances[:CHANGES])
    faintest = np.quantile([local_mean(skin**2) for skin in bare], FAINTEST, axis=0)
    describer = Describer(average, directions[:CHANGES], removed, np.ones_like(average), faintest, directions[:0])
    strengths = [local_mean(describer.separate(skin)[0] ** 2) for skin in bare]
    describer = replace(describer, strongest=np.quantile(strengths, STRONGEST, axis=0))
    return replace(describer, common=_common_directions(describer, people, rng))


def _common_directions(describer: Describer, people: People, rng: np.random.Generator) -> Matrix:
    """What is still shared by the faces of each data set, as they are and under a lamp overhead."""
    means = []
    for kind in KINDS:
        if faces := [face for person, own in people.items() if person.startswith(kind) for face in own]:
            lit = [replace(face, picture=as_picture(lamp_overhead(face.picture / 255, rng))) for face in faces]
            means += [np.mean([describer.describe(face).own for face in group], 0) for group in (faces, lit)]
    return np.linalg.svd(means, full_matrices=False)[2][:COMMON]
