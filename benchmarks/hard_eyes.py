"""Real eyes that are small, lowered, behind glasses, shut or covered: what a single frame says of them.

python benchmarks/hard_eyes.py DATA FOLDS

DATA holds pointing04, real-table, real-footage and aflw2000. FOLDS comes from `nico-gaze cross-validate --export`:
each person of Pointing'04 is read by the fold that did not see them. The other sets are read with the shipped weights.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.datasets.pointing import LENS, Stare, find_stares
from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.defaults import Camera
from nico_gaze.evaluation.stares import downward_sittings
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import angle_between
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import IDENTITY
from nico_gaze.media.sources import file_frames, read_image
from nico_gaze.perception.gaze.closure import shipped_closure_model
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.gaze.sighting import Sighting, sight_faces
from nico_gaze.perception.stages import FaceStage, HeadStage
from nico_gaze.settings import Models

# Pixels between the pupils, and the size at which a Pointing'04 photo has them.
SIZES = {53: (384, 288), 35: (252, 189), 26: (188, 141), 18: (132, 99), 14: (100, 75), 10: (72, 54)}
SEATED = 15  # pixels between the pupils; smaller faces in real-table are bystanders, or no faces

# All labels below are model-labelled. Frames that could be of either kind are left out.
# For a video and a face's place in it from the left, the first and last frames of each kind.
FOOTAGE = {
    ("video00", 0): {"shut": [(114, 114), (158, 158), (212, 212), (260, 261)],
                     "open": [(10, 49), (57, 73), (266, 432)]},
    ("video02", 0): {"shut": [(78, 80)], "open": [(27, 74)], "lowered": [(0, 17), (90, 185)]},
    ("video02", 1): {"shut": [(107, 109), (162, 170)], "open": [(113, 158)], "lowered": [(0, 100), (176, 213)]},
    ("video04", 0): {"shut": [(102, 104)], "open": [(0, 99)], "lowered": [(110, 176)]},
}  # fmt: skip
AFLW = {
    "shut": [126, 186, 517, 1201, 1496, 1639, 1934, 2530, 2817, 3452, 3559, 3599, 3930, 4012],
    "sunglasses": [303, 345, 348, 863, 886, 963, 1028, 1106, 1129, 1147, 1161, 1175, 1315, 1504, 1717, 1887, 2112, 2121,
                   2236, 2408, 2536, 2683, 2695, 2854, 3654, 3933, 4225, 4310],
}  # fmt: skip


class Reader:
    def __init__(self, model: GazeModel) -> None:
        self.model, self._faces, self._heads = model, FaceStage(Models(), model.card.strip), HeadStage(Models())

    def frame(self, image: np.ndarray, lens: Lens, stamp: float) -> list[Sighting]:
        views = self._heads.fit(self._faces.find([Shot(Camera.LEFT, image, stamp, lens, "", stamp)]))
        return sight_faces(self.model, views, {Camera.LEFT: IDENTITY})

    def still(self, image: np.ndarray, lens: Lens) -> list[Sighting]:
        """The largest face comes first."""
        self._faces.reset()
        return sorted(self.frame(image, lens, 0.0), key=lambda seen: -seen.eye_pixels)


def hidden_figures(sightings: list[Sighting]) -> dict:
    return {
        "faces": len(sightings),
        "hidden": sum(not seen.eyes_usable for seen in sightings),
        "median_closure": round(float(np.median([seen.closure for seen in sightings])), 2),
        "median_eye_share": round(float(np.median([seen.eye_share for seen in sightings])), 2),
    }


def stare_figures(answers: list[tuple[Stare, Sighting]]) -> dict:
    """Eyes that are called hidden count with the head's direction."""
    errors = np.array([angle_between(stare.direction, seen.direction) for stare, seen in answers])
    sigmas = np.sqrt(np.square([seen.sigma for _, seen in answers]).mean(1))
    return hidden_figures([seen for _, seen in answers]) | {
        "hidden_at_60_down": sum(stare.tilt == -60 and not seen.eyes_usable for stare, seen in answers),
        "mean_deg": round(float(np.degrees(errors.mean())), 1),
        "sigma_deg": round(float(np.degrees(sigmas.mean())), 1),
        "within_two_sigma": round(float(np.mean(errors < 2 * sigmas)), 3),
    }


def reduced_stares(folder: Path, reader: Reader, size: tuple[int, int]) -> Iterator[tuple[Stare, Sighting]]:
    lens = LENS.resized(size)
    for sitting in downward_sittings(find_stares(folder), left_out=reader.model.trained_on):
        for stare in sitting:
            photo = cv2.resize(read_image(stare.path), size, interpolation=cv2.INTER_AREA)
            yield from ((stare, seen) for seen in reader.still(photo, lens)[:1])


def real_table(folder: Path, reader: Reader) -> list[Sighting]:
    lens = read_lens(folder / "camera.yaml")
    sightings = [seen for path in sorted(folder.rglob("*.jpg")) for seen in reader.still(read_image(path), lens)]
    return [seen for seen in sightings if seen.eye_pixels > SEATED]


def footage(folder: Path, model: GazeModel) -> dict[str, list[Sighting]]:
    films, kinds = {}, defaultdict(list)
    for video in {video for video, _ in FOOTAGE}:
        reader, frames = Reader(model), file_frames(folder / f"{video}.mp4")
        films[video] = [reader.frame(one.image, Lens.webcam(one.image.shape[1::-1]), one.stamp) for one in frames]
    for (video, place), labels in FOOTAGE.items():
        for kind, spans in labels.items():
            for first, last in spans:
                for faces in films[video][first : last + 1]:
                    kinds[kind] += sorted(faces, key=lambda seen: seen.anchor[0] / seen.anchor[2])[place : place + 1]
    return kinds


def aflw(folder: Path, reader: Reader) -> dict[str, list[Sighting]]:
    labels = {f"image{number:05}": kind for kind, numbers in AFLW.items() for number in numbers}
    kinds = defaultdict(list)
    for path in sorted(folder.glob("*.jpg")):
        kinds[labels.get(path.stem, "all others")] += reader.still(*portrait_view_of(read_image(path)))[:1]
    return kinds


def report(name: str, figures: dict) -> None:
    print(f"{name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folds", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)

    shipped = Reader(GazeModel())
    report("real-table, people at the table", hidden_figures(real_table(options.data / "real-table", shipped)))
    for kind, sightings in footage(options.data / "real-footage", shipped.model).items():
        report(f"real-footage, {kind}", hidden_figures(sightings))
    for kind, sightings in aflw(options.data / "aflw2000", shipped).items():
        report(f"aflw2000, {kind}", hidden_figures(sightings))

    folds = [Reader(GazeModel(path)) for path in sorted(options.folds.glob("fold*.onnx"))]
    for pixels, size in SIZES.items():
        answers = [answer for fold in folds for answer in reduced_stares(options.data / "pointing04", fold, size)]
        report(f"Pointing'04 at {pixels} px", stare_figures(answers))
        strangers = [answer for answer in answers if answer[0].person not in shipped_closure_model().trained_on]
        report("  the people whom the closure network did not see either", stare_figures(strangers))
