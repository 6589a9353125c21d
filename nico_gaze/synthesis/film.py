"""Playing a film that `synthesize pointing` wrote. This needs no Blender."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Image

RATE = 30
OWN_HAND = "own_hand"
NOISE = 2.0  # the sensor's standard deviation, in grey levels
NOISE_SPARE = 64  # each frame cuts its noise from another place in a picture that is larger by this many pixels

Truth = dict[str, Any]
Shot = tuple[float, Image, Image, Truth]


def read_lines(path: Path) -> list[Truth]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def play(steps: Iterable[Truth], pictures: Callable[[str], list[Image]], seed: int = 0) -> Iterator[Shot]:
    """The stamp, both pictures and the truth of each frame. Noise is fresh in each, or the camera would seem frozen."""
    rng, noise = np.random.default_rng(seed), None
    for step in steps:
        pair = pictures(step["image"])
        height, width, _ = pair[0].shape
        if noise is None:
            normal = rng.standard_normal((height + NOISE_SPARE, width + NOISE_SPARE, 3), np.float32)
            noise = (128.5 + NOISE * normal).astype(np.uint8)
        for frame in range(step["frames"]):
            cuts = [noise[y : y + height, x : x + width] for y, x in rng.integers(NOISE_SPARE, size=(2, 2))]
            left, right = (cv2.addWeighted(clean, 1, cut, 1, -128) for clean, cut in zip(pair, cuts, strict=True))
            yield (round(step["stamp"] * RATE) + frame) / RATE, left, right, step


def read_film(folder: Path) -> Iterator[Shot]:
    """One person's film."""

    def pictures(name: str) -> list[Image]:
        return [np.asarray(cv2.imread(str(folder / camera / name))) for camera in Camera]

    return play(read_lines(folder / "truth.jsonl"), pictures)
