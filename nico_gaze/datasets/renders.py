"""The eyes from `nico-gaze synthesize`: one sheet a person."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.media.sheets import label_files, read_sheet
from nico_gaze.perception.gaze.eye_patches import outline_centres


def read_renders(folder: Path) -> Iterator[EyeSample]:
    for path in label_files(folder):
        seed = json.loads((folder / "settings.json").read_bytes())["seed"]
        for number, (strip, label) in enumerate(read_sheet(path)):
            landmarks = np.array(label["landmarks"])
            yield EyeSample(
                name=f"{path.stem}_{number}",
                person=f"rendered-{seed}/{path.stem}",
                strip=strip,
                centres=outline_centres(landmarks[:, :4]),
                head=np.array([*label["head"], 0]),
                gaze=np.array(label["gaze"]),
                real=False,
                pixels_a_metre=label["pixels_a_metre"],
                shut=label["shut"],
                landmarks=landmarks,
                traits={name: label[name] for name in ("eyewear", "skin_darkness")},
            )
