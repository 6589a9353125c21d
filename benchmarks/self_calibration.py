"""The error against the number of unprompted looks so far.

python benchmarks/self_calibration.py PNG [--pointing POINTING04 FOLDS] [--scenes FOLDER ...]

Each person's stills are played as films, in several orders, and each look is scored at its last frame.
FOLDS is from `nico-gaze cross-validate --export`, so that no person is read by weights that have seen them.
"""

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from nico_gaze import GazePipeline
from nico_gaze.datasets import pointing
from nico_gaze.defaults import Camera
from nico_gaze.evaluation import stares
from nico_gaze.evaluation.scenes import read_truth, scene_folders, true_target
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.directions import angle_between
from nico_gaze.media.sources import read_image
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.scene.workspace import Workspace, read_workspace
from nico_gaze.settings import Models, Settings

ORDERS, FRAMES, RATE, LEARNED = 4, 4, 5, 8


@dataclass(frozen=True)
class Sitting:
    lenses: dict
    workspace: Workspace
    looks: list  # of the left and the right image, the target and the true direction
    gaze_model: str | Path = "default"

    def half_unlisted(self) -> "Sitting":
        return replace(self, workspace=self.workspace.model_copy(update={"objects": self.workspace.objects[::2]}))


def real_sittings(folder: Path, folds: Path) -> Iterator[Sitting]:
    for fold in sorted(folds.glob("fold*.onnx")):
        for sitting in stares.downward_sittings(pointing.find_stares(folder), GazeModel(fold).trained_on):
            origins = [
                a.person.origin
                for a in stares.answers_in(sitting, stares.room_around(None), Models(gaze_model=fold))
                if a.person
            ]
            looks = [
                (read_image(stare.path), None, stares.TARGETS[key], stares.CAMERA.rotation @ stare.direction)
                for stare in sitting
                if (key := (stare.tilt, stare.pan)) in stares.TARGETS
            ]
            yield Sitting({Camera.LEFT: pointing.LENS}, stares.room_around(np.median(origins, 0)), looks, fold)


def rendered_sittings(folder: Path) -> Iterator[Sitting]:
    for scene in scene_folders(folder):
        looks = [
            (
                *(read_image(scene / eye / truth["image"]) for eye in Camera),
                true_target(truth),
                np.array(truth["direction"]),
            )
            for truth in read_truth(scene)
        ]
        yield Sitting(
            read_lenses(scene / "left.yaml", scene / "right.yaml"), read_workspace(scene / "workspace.yaml"), looks
        )


def play(sitting: Sitting, seed: int, learns: bool) -> list[tuple[float, bool]]:
    """For each look, its error in degrees and whether its target was right."""
    pipeline = GazePipeline(
        sitting.lenses, sitting.workspace, Settings(gaze_model=sitting.gaze_model, self_calibration=learns)
    )
    scores = []
    order = np.random.default_rng(seed).permutation(len(sitting.looks))
    for number, index in enumerate(np.resize(order, max(len(order), 15))):
        left, right, target, direction = sitting.looks[index]
        for frame in range(FRAMES):
            person = pipeline.process(left, (number * FRAMES + frame) / RATE, right).primary
        error = math.degrees(angle_between(person.direction, direction)) if person else 90.0
        scores.append((error, bool(person and person.attended == target)))
    return scores


def curves(sittings: list[Sitting], learns: bool) -> np.ndarray:
    return np.mean([play(sitting, seed, learns) for sitting in sittings for seed in range(ORDERS)], 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--pointing", type=Path, nargs=2)
    parser.add_argument("--scenes", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    cv2.setNumThreads(1)
    sets = {"Real: Pointing'04": real_sittings(*options.pointing)} if options.pointing else {}
    sets |= {f"Rendered: {folder.name}": rendered_sittings(folder) for folder in options.scenes}

    figure = Figure(figsize=(3.3 * len(sets), 3), layout="constrained")
    for axes, (name, sittings) in zip(
        figure.subplots(1, len(sets), sharey=True, squeeze=False)[0], sets.items(), strict=True
    ):
        sittings = list(sittings)
        cases = {
            "without": curves(sittings, False),
            "self-calibration": curves(sittings, True),
            "half unlisted": curves([sitting.half_unlisted() for sitting in sittings], True),
        }
        for case, curve in cases.items():
            degrees, right = curve[LEARNED:].mean(0)
            print(
                f"{name}, {case}, after {LEARNED} looks: {degrees:.1f}°",
                f"{right:.0%} right" * (case != "half unlisted"),
            )
            # Every case has the same looks in the same order, so their difference is free of the order's luck.
            axes.plot(curve[:, 0] - cases["without"][:, 0] + cases["without"][:, 0].mean(), label=case)
        axes.set(
            title=name, xlabel="earlier looks", ylabel="mean error (°)", ylim=(0, 9), xticks=range(0, len(curve), 4)
        )
    axes.legend()
    figure.savefig(options.picture, dpi=100)
