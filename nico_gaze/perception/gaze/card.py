"""What a gaze model's file says about itself: its input, its outputs, its doubt and whom it has seen."""

import json
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from nico_gaze.geometry.arrays import Angles
from nico_gaze.perception.gaze.eye_patches import Crop, Strip
from nico_gaze.yaml_files import Positive, Section

FORMAT_VERSION = 2
METADATA_KEY = "nico_gaze"

Output = Literal["angles", "sigma", "unusable", "size"]


class Doubt(Section):
    """From a network's own sigma to its error on real people whom it has not seen. Pairs are yaw and pitch."""

    scale: tuple[Positive, Positive] = (1.0, 1.0)
    floor: tuple[float, float] = (0.0, 0.0)  # radians

    def widen(self, sigma: Angles) -> Angles:
        return np.hypot(sigma * self.scale, self.floor)


class ModelCard(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    strip: Strip = Strip()
    crop: Crop
    outputs: tuple[Output, ...] = ("angles", "sigma", "unusable", "size")  # the first two are needed
    on_screen: bool = False  # whether `angles` is a point on a screen
    doubt: Doubt = Doubt()
    people: tuple[str, ...]  # everyone who has shaped the network


def read_card(text: str, eyes_shape: Sequence[int]) -> ModelCard:
    """`eyes_shape` is that of the network's input, which is all that version 1 said about its crop."""
    content = json.loads(text)
    if content["version"] == 1:
        _, channels, rows, columns = eyes_shape
        content["crop"] = Crop(columns // 2, rows, colour=channels == 3)
        content["doubt"] = Doubt(floor=(content["unseen_sigma"],) * 2)
    return ModelCard.model_validate(content)
