"""`nico-gaze evaluate`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeFile
from nico_gaze.datasets.pointing import find_stares
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.eyes import evaluate_eyes
from nico_gaze.evaluation.head_poses import evaluate_photos
from nico_gaze.evaluation.scenes import evaluate_scenes, scene_folders
from nico_gaze.evaluation.stares import evaluate_stares
from nico_gaze.media.csv_files import write_csv
from nico_gaze.settings import Models


@dataclass(kw_only=True)
class Command:
    dataset: Positional[Path]
    """A folder; its kind is told from its files"""
    backends: Models
    predictions: MaybeFile = None
    """Write each sample's yaw, pitch and sigma as CSV"""
    only_listed: bool = False
    """For table scenes: as if their workspaces said that people look at nothing else"""

    def run(self) -> None:
        if not self.dataset.is_dir():
            raise GazeError(f"{self.dataset}: no such folder")
        if (self.dataset / "poses.csv").exists():
            figures, predictions = evaluate_photos(self.dataset, self.backends)
        elif scenes := scene_folders(self.dataset):
            figures, predictions = evaluate_scenes(scenes, self.backends, self.only_listed)
        elif stares := find_stares(self.dataset):
            figures, predictions = evaluate_stares(stares, self.backends)
        else:
            figures, predictions = evaluate_eyes(self.dataset, self.backends.chosen("gaze_model"))
        if self.predictions and "mean_mm" in figures:
            raise GazeError("--predictions holds angles, but this model gives points on a screen")
        if self.predictions:
            rows = ([name, *np.degrees(angles).round(3)] for name, *angles in predictions)
            write_csv(self.predictions, ["sample", "yaw_deg", "pitch_deg", "sigma_deg"], rows)
        print(json.dumps(figures, indent=2))
