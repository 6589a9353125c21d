"""Measure accuracy on a data set of eyes, on Pointing'04, on table scenes or on head poses."""

import csv
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nico_gaze.cli.arguments import add_backends, backends_of
from nico_gaze.errors import GazeError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="a folder; its kind is told from its files")
    add_backends(parser)
    parser.add_argument("--predictions", type=Path, metavar="CSV", help="write each sample's yaw, pitch and sigma")


def execute(options: Namespace) -> None:
    import numpy as np

    from nico_gaze.files import replacing
    from nico_gaze.media.results import as_text
    from nico_gaze.training.eye_evaluation import evaluate_eyes
    from nico_gaze.training.photo_evaluation import evaluate_photos
    from nico_gaze.training.scene_evaluation import evaluate_scenes, scene_folders
    from nico_gaze.training.sets.pointing import find_stares
    from nico_gaze.training.stare_evaluation import evaluate_stares

    if not options.dataset.is_dir():
        raise GazeError(f"{options.dataset}: no such folder")
    if (options.dataset / "poses.csv").exists():
        figures, predictions = evaluate_photos(options.dataset, backends_of(options))
    elif scenes := scene_folders(options.dataset):
        figures, predictions = evaluate_scenes(scenes, backends_of(options))
    elif stares := find_stares(options.dataset):
        figures, predictions = evaluate_stares(stares, backends_of(options))
    else:
        figures, predictions = evaluate_eyes(options.dataset, backends_of(options).chosen("gaze_model"))
    if options.predictions and "mean_mm" in figures:
        raise GazeError("--predictions holds angles, but this model gives points on a screen")
    if options.predictions:
        with replacing(options.predictions) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
            rows = ([as_text(name), *np.degrees(angles).round(3)] for name, *angles in predictions)
            csv.writer(file).writerows([["sample", "yaw_deg", "pitch_deg", "sigma_deg"], *rows])
    print(json.dumps(figures, indent=2))
