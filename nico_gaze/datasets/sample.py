"""A labelled picture of two eyes, whatever data set it came from."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Angles, Image, Numbers, Pixels, Vector
from nico_gaze.perception.gaze.eye_patches import Strip

STRIP = Strip()  # what the readers cut from whole photos
CENTRE_OF_IMAGE = np.array([[0.47, 0.5], [0.53, 0.5]])


class ScreenPoint(NamedTuple):
    point: Vector  # from -1 to 1, toward the viewer's right and down
    size: Numbers  # of the screen, in metres


@dataclass(frozen=True)
class EyeSample:
    name: str
    person: str
    strip: Image  # BGR or grey, with the eyes level
    centres: Pixels  # of the eyes in the strip, the image-left one first
    head: Angles  # yaw, pitch and roll, from the line to the camera
    gaze: Angles  # yaw and pitch
    real: bool = True
    pixels_a_metre: float = STRIP.pixels_a_metre
    eye_pixels: float = math.inf  # between the pupils in the raw image, where that limits the strip's detail
    shut: bool = False
    places: Pixels | None = None  # of the eyes in the whole image, as fractions
    screen: ScreenPoint | None = None
    landmarks: Pixels | None = None  # (2, 5, 2) in the strip; our renders only
    outlines: Pixels | None = None  # (2, 16, 2) in the strip; photos that went through the face stage only
    traits: dict[str, str | float] = field(default_factory=dict)

    @property
    def is_eye_contact(self) -> bool:
        return bool(np.abs(self.gaze).max() < 1e-3)

    @property
    def source(self) -> str:
        """The data set, with which every person's name begins."""
        return self.person.partition("/")[0]


def strip_of_patches(patches: list[Image], metres_wide: float) -> tuple[Image, Pixels]:
    """A strip and its eye centres from separate crops, with mirrored borders for a cut that is off centre."""
    halves = []
    for patch in patches:
        half_width = metres_wide * STRIP.pixels_a_metre / 2
        size = 2 * round(half_width), 2 * round(half_width * patch.shape[0] / patch.shape[1])
        beside, above = (STRIP.size[0] // 2 - size[0]) // 2, (STRIP.size[1] - size[1]) // 2
        patch = cv2.resize(patch, size, interpolation=cv2.INTER_AREA)
        halves.append(cv2.copyMakeBorder(patch, above, above, beside, beside, cv2.BORDER_REFLECT))
    return np.hstack(halves), np.array([[0.25, 0.5], [0.75, 0.5]]) * STRIP.size - 0.5
