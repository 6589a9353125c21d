"""How long a switch of target takes, and how often the target flickers, on rendered films with sensor noise.

python benchmarks/steadiness.py [SEQUENCE ...]

A sequence is a folder from `nico-gaze synthesize sequence`; the default is the demo's clip.
"""

import json
import sys
from itertools import groupby, pairwise
from pathlib import Path

import cv2
import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.evaluation.scenes import read_truth, true_target
from nico_gaze.media.sources import FOLDER_RATE, file_frames

NOISE = 6  # grey levels, in each colour of each pixel
SETTLED = 0.4  # seconds into a look


def answers(folder: Path, stereo: bool) -> list[str | None]:
    pipeline = GazePipeline.from_files(folder / "left.yaml", folder / "workspace.yaml", folder / "right.yaml")
    rng = np.random.default_rng(0)
    noise = rng.normal(0, NOISE, (1600, 2400, 3)).round().astype(np.int16)

    def noisy(image: np.ndarray) -> np.ndarray:
        row, column = rng.integers(0, 480, 2)
        return cv2.add(image, noise[row : row + image.shape[0], column : column + image.shape[1]], dtype=cv2.CV_8U)

    left, right = (file_frames(max(folder.glob(f"{eye}.mp4"), default=folder / eye)) for eye in ("left", "right"))
    return [
        pipeline.process(noisy(frame.image), frame.stamp, noisy(next(right).image) if stereo else None).attended
        for frame in left
    ]


def measure(folders: list[Path], stereo: bool) -> dict[str, float]:
    switches, looks, right, flickers, steady = [], 0, 0, 0, 0
    for folder in folders:
        pairs = zip(map(true_target, read_truth(folder)), answers(folder, stereo), strict=True)
        for number, (target, group) in enumerate(groupby(pairs, lambda pair: pair[0])):
            said = [answer for _, answer in group]
            settled = said[round(SETTLED * FOLDER_RATE) :]
            looks, right, steady = looks + 1, right + (said[-1] == target), steady + len(settled)
            flickers += sum(before != after for before, after in pairwise(settled))
            if number and target in said:
                switches.append(1000 * said.index(target) / FOLDER_RATE)
    return {
        "looks": looks,
        "ended_right": right,
        "median_switch_ms": round(np.median(switches)),
        "slowest_switch_ms": round(max(switches)),
        "flickers": flickers,
        "steady_seconds": round(steady / FOLDER_RATE, 1),
    }


if __name__ == "__main__":
    sequences = [Path(name) for name in sys.argv[1:]] or [Path(__file__).parents[1] / "demo"]
    print(json.dumps({"left_camera": measure(sequences, False), "stereo": measure(sequences, True)}, indent=2))
