"""What an object looks like from any side, in a few numbers: the detector's idea of its kind, and its colours."""

import base64
import math
from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.directions import unit

QUANTILES = (0.25, 0.5, 0.75)
WEIGHTS = (0.25, 1.0, 1.0)  # of lightness, which lamps change most, and the two axes of colour
OTHER_KIND, OTHER_COLOUR = 0.35, 13.0  # the distances at which two things are not the same
STEEPNESS = 8.0  # at half those distances, the odds are 50 to 1


@dataclass(frozen=True)
class Signature:
    embedding: Numbers
    colours: Numbers

    @classmethod
    def of(cls, embedding: Numbers, middle: Image) -> "Signature":
        return cls(unit(embedding), np.quantile(cv2.cvtColor(middle, cv2.COLOR_BGR2Lab).reshape(-1, 3), QUANTILES, 0))

    @classmethod
    def from_text(cls, text: str, length: int) -> "Signature":
        """Raises `ValueError` unless it is from `as_text`, with an embedding of this length."""
        numbers = np.frombuffer(base64.b64decode(text), np.uint8).astype(float)
        return cls(unit(numbers[:length].reshape(length) - 128), numbers[length:].reshape(len(QUANTILES), 3))

    def as_text(self) -> str:
        numbers = np.r_[128 + 127 * self.embedding / np.abs(self.embedding).max(), self.colours.ravel()]
        return base64.b64encode(np.rint(numbers).astype(np.uint8).tobytes()).decode()

    def odds(self, other: "Signature") -> float:
        """That the two are the same object, or twins."""
        colour = np.linalg.norm((self.colours - other.colours) * WEIGHTS, axis=1).mean()
        distance = max((1 - self.embedding @ other.embedding) / OTHER_KIND, colour / OTHER_COLOUR)
        return math.exp(STEEPNESS * (1 - distance))
