"""Keeps a data set's pictures on disk, so that it need not fit in memory."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nico_gaze.datasets.sample import EyeSample

NO_PICTURE = np.zeros(0, np.uint8)


def paged(samples: Iterable[EyeSample]) -> list[EyeSample]:
    """The same samples, with strips that are read when they are used, from a file that has no name."""
    with tempfile.TemporaryFile() as file:
        stored = []
        for sample in samples:
            stored.append((replace(sample, strip=NO_PICTURE), sample.strip.shape, file.tell()))
            file.write(sample.strip.tobytes())
        if not stored:
            return []
        file.flush()
        pixels = np.memmap(file, np.uint8, "r")
    return [replace(sample, strip=np.ndarray(shape, np.uint8, pixels, offset)) for sample, shape, offset in stored]
