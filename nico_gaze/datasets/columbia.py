"""Columbia Gaze as pairs of square patches, `0001_2m_-15P_10V_-5H_L.jpg` and `_R.jpg`. Its signs are ours."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nico_gaze.datasets.sample import EyeSample, strip_of_patches
from nico_gaze.media.sources import read_image

PATCH_WIDTH = 0.042  # metres: one and a half eye widths
STEM = r"(?P<person>[^\W_]+)_\dm_(?P<head>-?\d+)P_(?P<pitch>-?\d+)V_(?P<yaw>-?\d+)H"
LEFT_PATCH = re.compile(STEM + r"_L\.jpg", re.IGNORECASE)


def read_columbia_patches(folder: Path) -> Iterator[EyeSample]:
    for left in sorted(folder.rglob("*")):
        if match := LEFT_PATCH.fullmatch(left.name):
            patches = [read_image(path) for path in (left, left.with_stem(left.stem[:-1] + "R"))]
            yield EyeSample(
                left.name,
                f"columbia/{match['person']}",
                *strip_of_patches(patches, PATCH_WIDTH),
                head=np.radians([int(match["head"]), 0, 0]),
                gaze=np.radians([int(match["yaw"]), int(match["pitch"])]),
            )
