"""Right and false names on real people who also look at things that are not listed.

python benchmarks/unlisted_looks.py POINTING04 FOLDS [--rate HZ] [--films NAME ...]

Each sitting's photos are played as films, a photo for each look, with shake and sensor noise. A look is scored at its
last frame. FOLDS is from `nico-gaze cross-validate --export`, so that nobody is read by weights that have seen them.
The ready-made chain reads the same last frames, where it is at hand.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from real_gaze import PEER, peer_reading

from nico_gaze import GazePipeline
from nico_gaze.datasets.pointing import LENS, find_stares
from nico_gaze.defaults import Camera
from nico_gaze.evaluation import stares
from nico_gaze.media.sources import read_image
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.scene.workspace import Workspace
from nico_gaze.settings import Models, Settings

LOOK_SECONDS, NOISE, SURE = 0.8, 2, 0.8
MARKERS = list(stares.TARGETS)  # each is a tilt and a pan; the robot is first
ROW = [marker for marker in MARKERS if marker[0] >= -15]
WORK = [(-30, -15), (-30, 0), (-30, 15)]


@dataclass(frozen=True)
class Film:
    listed: list
    looks: list
    unscored: int = 0  # of the first looks
    only_listed: bool = False

    def workspace(self, room: Workspace) -> Workspace:
        ids = [stares.TARGETS[marker] for marker in self.listed]
        objects = tuple(thing for thing in room.objects if thing.id in ids)
        return room.model_copy(update={"objects": objects, "only_listed": self.only_listed})


def films(rng: np.random.Generator) -> dict[str, Film]:
    def shuffled(markers: list) -> list:
        return [markers[index] for index in rng.permutation(len(markers))]

    two_rounds = shuffled(MARKERS) + shuffled(MARKERS)
    return {
        "all": Film(MARKERS, two_rounds, len(MARKERS)),
        "half": Film(MARKERS[::2], two_rounds, len(MARKERS)),
        "task": Film(ROW, WORK * 6 + shuffled(ROW)),
        "favourites": Film(ROW, shuffled(ROW)[:3] * 6),
        "only_listed": Film(MARKERS, shuffled(MARKERS), len(MARKERS) // 2, only_listed=True),
    }


def sittings(folder: Path, folds: Path) -> Iterator[tuple[Path, dict, Workspace]]:
    for fold in sorted(folds.glob("fold*.onnx")):
        for sitting in stares.downward_sittings(find_stares(folder), GazeModel(fold).trained_on):
            answers = stares.answers_in(sitting, stares.room_around(None), Models(gaze_model=fold))
            eyes = np.median([answer.person.origin for answer in answers if answer.person], 0)
            yield fold, {(stare.tilt, stare.pan): read_image(stare.path) for stare in sitting}, stares.room_around(eyes)


def play(film: Film, photos: dict, pipeline: GazePipeline, rate: float, rng: np.random.Generator) -> Iterator[tuple]:
    """For each scored look: the right name or None, its last frame, and the person as seen in that."""
    frames = max(int(LOOK_SECONDS * rate), 1)
    noise = rng.normal(0, NOISE, (frames + 7, *photos[MARKERS[0]].shape)).round().astype(np.int16)
    for number, look in enumerate(film.looks):
        for frame in range(frames):
            shaken = np.roll(photos[look], rng.integers(-1, 2, 2), (0, 1))
            image = cv2.add(shaken, noise[rng.integers(len(noise))], dtype=cv2.CV_8U)
            person = pipeline.process(image, (number * frames + frame) / rate).primary
        if number >= film.unscored:
            yield stares.TARGETS[look] if look in film.listed else None, image, person


def figures(answers: list[tuple]) -> str:
    """`answers` hold the right name or None, and the person as seen."""
    said = [(truth, person and person.attended, person.probability if person else 0) for truth, person in answers]
    shares = {
        "right": [name == truth for truth, name, _ in said if truth],
        "false names": [bool(name) for truth, name, _ in said if not truth],
        "wrong names": [bool(name) and name != truth for truth, name, _ in said],
        "sure and wrong": [bool(name) and name != truth and chance >= SURE for truth, name, chance in said],
        "of the names, right": [name == truth for truth, name, _ in said if name],
        "at a stated": [chance for _, name, chance in said if name],
    }
    return ", ".join(f"{label} {np.mean(values):.1%}" for label, values in shares.items() if values)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pointing", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--rate", type=float, default=15)
    parser.add_argument("--films", nargs="+")
    options = parser.parse_args()
    cv2.setNumThreads(1)

    scores, chains, rng = defaultdict(list), {}, np.random.default_rng(0)
    for fold, photos, room in sittings(options.pointing, options.folds):
        for name, film in films(rng).items():
            if name not in (options.films or [name]):
                continue
            workspace = film.workspace(room)
            pipeline = GazePipeline({Camera.LEFT: LENS}, workspace, Settings(gaze_model=fold))
            for truth, image, person in play(film, photos, pipeline, options.rate, rng):
                scores[name, "nico_gaze"].append((truth, person))
                if PEER.exists() and find_spec("openvino"):
                    scores[name, "the ready-made chain"].append((truth, peer_reading(image, LENS, workspace, chains)))
    for (name, method), answers in scores.items():
        print(f"{name}, {method}, {len(answers)} looks: {figures(answers)}")
