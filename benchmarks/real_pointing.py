"""What hands mean in real frames from NICO: `python benchmarks/real_pointing.py ../shared/data/nico-pointing`.

Each frame is read as it is, and changed as another camera or a worse estimate of the table would change it. It is also
read without the object that is meant, when the right answer is none.
"""

import csv
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.geometry.arrays import Image
from nico_gaze.scene.workspace import Workspace, read_workspace

Change = Callable[[Image, Workspace], tuple[Image, Workspace]]


def mirrored(image: Image, workspace: Workspace) -> tuple[Image, Workspace]:
    objects = [
        one.model_copy(update={"position": tuple(np.multiply(one.position, [1, -1, 1]))}) for one in workspace.objects
    ]
    return image[:, ::-1].copy(), workspace.model_copy(update={"objects": objects})


def scaled(factor: float) -> Change:
    """The same pixels then show a hand that is smaller or larger by this factor."""

    def change(image: Image, workspace: Workspace) -> tuple[Image, Workspace]:
        fields = workspace.model_dump(exclude_unset=True)
        for placed in (*fields["objects"], *fields["cameras"].values()):
            placed["position"] = [factor * value for value in placed["position"]]
        return image, Workspace(**fields)

    return change


def dim(image: Image, workspace: Workspace) -> tuple[Image, Workspace]:
    noise = np.random.default_rng(0).normal(0, 4, image.shape)
    return (0.3 * image + noise).clip(0, 255).astype(np.uint8), workspace


CHANGES: dict[str, Change] = {
    "as it is": lambda image, workspace: (image, workspace),
    "mirrored": mirrored,
    "dim and noisy": dim,
    "blurred": lambda image, workspace: (cv2.GaussianBlur(image, (0, 0), 3), workspace),
    "a hand 25% smaller": scaled(0.75),
    "a hand 25% larger": scaled(1.25),
}


def read(folder: Path, image: Image, workspace: Workspace) -> dict[str, float]:
    """The probability of each target that a hand names."""
    pipeline = GazePipeline.from_files(folder / "camera.yaml", hands=True)
    pipeline.change_workspace(workspace)
    return {hand.target: hand.probability for hand in pipeline.process(image, 0.0).hands if hand.target}


def main(folder: Path) -> None:
    with (folder / "truth.csv").open() as file:
        truth = {row["image"]: row["pointing_at"] for row in csv.DictReader(file)}
    frames = [
        (cv2.imread(str(folder / name)), read_workspace((folder / name).with_suffix(".yaml")), meant)
        for name, meant in truth.items()
    ]
    print("| Frames | Right | Wrong | No name | Open hands: none | Open hands: a name | Least probability |")
    for label, change in CHANGES.items():
        counts, least = Counter[str](), 1.0
        for image, workspace, meant in frames:
            named = read(folder, *change(image, workspace))
            outcome = "no name" if not named else "right" if named.keys() == {meant} else "wrong"
            counts[outcome if meant else f"open, {outcome}"] += 1
            least = min(least, named.get(meant, 1.0))
        cells = [counts[name] for name in ("right", "wrong", "no name", "open, no name", "open, wrong")]
        print(f"| {label} | {' | '.join(map(str, cells))} | {least:.2f} |")
    unlisted = [
        read(folder, image, workspace.model_copy(update={"objects": [o for o in workspace.objects if o.id != meant]}))
        for image, workspace, meant in frames
        if meant and len(workspace.objects) > 1
    ]
    print("The object that is meant is not listed:", [{id: round(p, 2) for id, p in one.items()} for one in unlisted])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
