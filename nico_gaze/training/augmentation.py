"""From a sample to a training example: as it is, mirrored, or with the faults of real cameras and trackers."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.geometry.arrays import Angles, Image, Numbers, Pixels, Vector
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.perception.faces.shape import EYE_DISTANCE
from nico_gaze.perception.gaze.eye_patches import Crop, outline_centres, side_by_side
from nico_gaze.training.camera_faults import cast_colour, degrade
from nico_gaze.training.covers import hold_up_hand, put_on_glasses
from nico_gaze.training.eye_changes import clutter, cover, hide, put_on_sunglasses, raise_lower_lids
from nico_gaze.training.faults import Faults
from nico_gaze.training.redirection import can_redirect, redirect, shut

EYE_RANGE = np.radians([38.0, 30.0])  # how far redirected eyes turn in the head
DARKEST_LENS = 0.08  # sunglasses that pass less hide the eyes
COVERS = {"nothing": 0.73, "glasses": 0.15, "sunglasses": 0.08, "hand": 0.04}


class Example(NamedTuple):
    eyes: Image
    head: Angles
    places: Pixels
    target: Numbers
    unusable: float
    size: float = math.nan  # the log of the patches' true over their nominal width
    landmarks: Pixels = np.full((2, 5, 2), np.nan)  # from the patch's centre, in half heights
    covered: float = 0.0  # whether `with_covers` made them unusable


def _rolled(angles: Angles, roll: float) -> Angles:
    x, y, z = direction_from_angles(angles)
    cosine, sine = math.cos(roll), math.sin(roll)
    return angles_from_direction(np.array([cosine * x + sine * y, cosine * y - sine * x, z]))


def _places(sample: EyeSample, rng: np.random.Generator) -> Vector:
    """Unknown places are drawn at random, so that a network learns nothing from them."""
    if sample.places is not None:
        return sample.places
    return rng.uniform(0.1, 0.9, 2) + np.array([[-1, 0], [1, 0]]) * rng.uniform(0.01, 0.08)


def unchanged(sample: EyeSample, crop: Crop, faults: Faults, rng: np.random.Generator) -> Example:
    eyes = crop.cut(sample.strip, sample.centres, sample.pixels_a_metre)
    return Example(eyes, sample.head, _places(sample, rng), sample.gaze, float(sample.shut))


def maybe_mirrored(sample: EyeSample, crop: Crop, faults: Faults, rng: np.random.Generator) -> Example:
    eyes, head, places, gaze, unusable, *_ = example = unchanged(sample, crop, faults, rng)
    if rng.random() < 0.5:
        return example
    return Example(eyes[..., ::-1], head * [-1, 1, -1], [1, 0] + places[::-1] * [-1, 1], gaze * [-1, 1], unusable)


def _other_gaze(sample: EyeSample, faults: Faults, rng: np.random.Generator) -> Angles:
    """A direction near the true one that the eyes can reach in this head."""
    for gaze in sample.gaze + np.radians(faults.redirection) * rng.normal(size=(8, 2)):
        if np.linalg.norm((gaze - sample.head[:2]) / EYE_RANGE) < 1:
            return gaze
    return sample.gaze


def _with_other_eyes(sample: EyeSample, faults: Faults, rng: np.random.Generator) -> EyeSample:
    """Real eyes are turned or shut. Rendered eyes get what real ones have more often."""
    if can_redirect(sample):
        if rng.random() < faults.shut:
            return shut(sample)
        if rng.random() < (faults.redirected_eye_contact if sample.is_eye_contact else faults.redirected):
            return redirect(sample, _other_gaze(sample, faults, rng), rng)
    if sample.landmarks is None:
        return sample
    strip, landmarks = sample.strip, sample.landmarks
    if rng.random() < faults.raised_lids:
        strip, landmarks = raise_lower_lids(strip, landmarks, rng)
    strip = clutter(strip, landmarks, faults, rng)
    return replace(sample, strip=strip, landmarks=landmarks, centres=outline_centres(landmarks[:, :4]))


def _hide_eyes(patches: list[Image], faults: Faults, rng: np.random.Generator) -> list[int]:
    """Changes the patches in place, and tells which eyes can no longer be seen at all."""
    luck, some_eye = rng.random(), int(rng.integers(2))
    hidden = []
    if luck < faults.both_hidden:
        hidden = [0, 1]
    elif luck < faults.both_hidden + faults.one_hidden:
        hidden = [some_eye]
    elif luck > 1 - faults.partly_covered:
        cover(patches[some_eye], rng.uniform(0, 0.9, 2), rng.uniform(0.07, 0.35, 2), rng)
    for eye in hidden:
        hide(patches[eye], rng)
    return hidden


def with_faults(sample: EyeSample, crop: Crop, faults: Faults, rng: np.random.Generator) -> Example:
    sample = replace(sample, strip=cast_colour(sample.strip, crop.colour, rng))
    sample = _with_other_eyes(sample, faults, rng)
    strip, transmission = sample.strip, 1.0
    if rng.random() < faults.sunglasses:
        transmission = 0.5 * rng.random() ** 3
        strip = put_on_sunglasses(strip, sample.centres, transmission, rng)
    strip, too_blurred = degrade(strip, EYE_DISTANCE * sample.pixels_a_metre, faults, rng)

    jitter = faults.real_crop_error if sample.real else 1.0
    roll = rng.normal(0, math.radians(faults.roll_error))
    misplaced = faults.centre_error * (rng.normal(size=2) + rng.normal(size=(2, 2)))
    centres = sample.centres + jitter * sample.pixels_a_metre * misplaced
    nominal_width = crop.metres_wide * sample.pixels_a_metre
    widths = nominal_width * np.exp(jitter * (rng.normal(-0.02, 0.07) + rng.normal(0, 0.03, 2)))
    # Data sets often scale each patch to its own eye's width, where the pipeline scales both to the face.
    if to_each_eye := sample.landmarks is not None and rng.random() < 0.3:
        eye_widths = np.linalg.norm(np.diff(np.asarray(sample.landmarks)[:, :2], axis=1)[:, 0], axis=1)
        widths *= np.clip(1.3 * eye_widths / nominal_width, 0.6, 1.2)  # these corners lie outside the white
    tilts = roll + jitter * rng.normal(0, 0.04) * np.array([1, -1])  # outer corners lie higher in some people
    transforms = list(map(crop.transform, centres, widths, tilts))
    patches = [crop.patch(strip, transform) for transform in transforms]

    landmarks, size = np.full((2, 5, 2), np.nan), math.nan
    if sample.landmarks is not None:
        size = math.nan if to_each_eye else math.log(widths.mean() / nominal_width)
        for eye, transform in enumerate(transforms):
            back = cv2.invertAffineTransform(transform)[:, :2]
            landmarks[eye] = (sample.landmarks[eye] - centres[eye]) @ back.T / (crop.rows / 2)
    hidden = [0, 1] if transmission < DARKEST_LENS else _hide_eyes(patches, faults, rng)
    landmarks[hidden] = np.nan

    head = sample.head + np.radians(faults.head_error) * rng.normal(size=3) - [0, 0, roll]
    unusable = float(sample.shut or too_blurred or len(hidden) == 2)
    gaze = _rolled(sample.gaze, roll)
    return Example(side_by_side(*patches), head, _places(sample, rng), gaze, unusable, size, landmarks)


def with_covers(sample: EyeSample, crop: Crop, faults: Faults, rng: np.random.Generator) -> Example:
    """As `with_faults`, often after putting something across both eyes."""
    kind, strip = rng.choice(list(COVERS), p=list(COVERS.values())), sample.strip
    if kind == "glasses":
        strip = put_on_glasses(strip, sample.centres, rng.triangular(0.4, 1, 1), rng)
    elif kind == "sunglasses":
        strip = put_on_glasses(strip, sample.centres, rng.exponential(DARKEST_LENS / 2), rng)
    elif kind == "hand":
        strip = hold_up_hand(strip, sample.centres, rng)
    if kind in ("nothing", "glasses"):
        return with_faults(replace(sample, strip=strip), crop, faults, rng)
    hidden = replace(sample, strip=strip, landmarks=None, outlines=None)
    return with_faults(hidden, crop, faults, rng)._replace(unusable=1.0, covered=1.0)


AUGMENTATIONS = {"none": unchanged, "mirror": maybe_mirrored, "camera": with_faults, "covers": with_covers}
