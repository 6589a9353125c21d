"""Accuracy on real people, beside the ready-made chain where that is at hand.

python benchmarks/real_gaze.py POINTING04 FOLDS [--portraits FOLDER] [--unlabelled PNG INPUT ...]

FOLDS is the output of `nico-gaze cross-validate --export`: each person is read by the fold that did not see them.
The portraits and the unlabelled videos or folders are read with the shipped weights.
"""

import argparse
import json
import runpy
import tempfile
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from matplotlib.figure import Figure

from nico_gaze import GazePipeline
from nico_gaze.datasets.pointing import LENS, find_stares
from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.evaluation import stares
from nico_gaze.geometry.camera_file import CameraFile
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sources import file_frames, image_files, read_image
from nico_gaze.settings import Models

PEER = Path(__file__).parents[2] / "shared/peer/peer_chain.py"
TANGENT = (1 / 3, 2 / 15, 17 / 315, 62 / 2835)  # makes a pinhole of the fisheye model, the only one that it knows
GRID = 15  # degrees between Pointing'04's markers


def peer_reading(image: np.ndarray, lens: Lens, room, chains: dict) -> SimpleNamespace | None:
    """What the chain says of one photo, with the fields that our scoring reads. It gives no doubt."""
    key = lens, room.model_dump_json()
    if key not in chains:
        with tempfile.TemporaryDirectory() as folder:
            fisheye = Lens(lens.size, lens.focal, lens.centre, "equidistant", TANGENT)
            for name, content in (("camera", CameraFile.of(fisheye)), ("room", room)):
                Path(folder, name).write_text(content.model_dump_json())
            chains.clear()
            chains[key] = runpy.run_path(str(PEER))["PeerChain"](Path(folder, "camera"), Path(folder, "room"))
    for found in chains[key].process(image):
        origin, direction = np.array(found["origin"]), np.array(found["direction"])
        doubt = {"eyes_usable": True, "sigma": 0, "probability": 1}
        return SimpleNamespace(origin=origin, direction=direction, attended=found["attended"], **doubt)
    return None


def peer_on_stares(folder: Path) -> dict:
    answers, chains = [], {}
    for sitting in stares.downward_sittings(find_stares(folder)):
        photos = [read_image(stare.path) for stare in sitting]
        unplaced = [peer_reading(photo, LENS, stares.room_around(None), chains) for photo in photos]
        room = stares.room_around(np.median([person.origin for person in unplaced if person], 0))
        answers += map(stares.Answer, sitting, [peer_reading(photo, LENS, room, chains) for photo in photos])
    doubts = ("eyes_usable", "within_two_sigma", "their_mean_probability")
    return {name: value for name, value in stares.score_stares(answers).items() if name not in doubts}


def peer_on_portraits(folder: Path) -> dict:
    """Each is laid on one wide canvas, because the chain looks only at the top of a tall picture."""
    errors, chains, room = [], {}, stares.room_around(None)
    for path in image_files(folder):
        photo, canvas = read_image(path), np.zeros((600, 1000, 3), np.uint8)
        photo = cv2.resize(photo, None, fx=600 / len(photo), fy=600 / len(photo))[:600, :1000]
        left = (1000 - photo.shape[1]) // 2
        canvas[: len(photo), left : left + photo.shape[1]] = photo
        if person := peer_reading(*portrait_view_of(canvas), room, chains):
            errors.append(angle_between(person.direction, unit(stares.CAMERA.position - person.origin)))
    return {"photos": len(errors), "mean_deg": round(float(np.degrees(np.mean(errors))), 2)}


def histograms(picture: Path, inputs: list[Path]) -> None:
    """Answers that had learned the markers' grid would pile up on its lines."""
    figure = Figure(figsize=(8, 1.5 * len(inputs) + 0.5), layout="constrained")
    everything = []
    for row, path in zip(figure.subplots(len(inputs), 2, sharex=True, squeeze=False), inputs, strict=True):
        pipeline, angles = GazePipeline(), []
        for frame in file_frames(path):
            if path.is_dir():
                pipeline.reset()
            people = pipeline.process(frame.image, frame.stamp).people
            angles += [np.degrees([person.yaw, person.pitch]) for person in people if person.eyes_usable]
        everything += angles
        for axes, values, name in zip(row, np.transpose(angles), ("yaw", "pitch"), strict=True):
            axes.hist(values, np.arange(-66.25, 67, 2.5))
            axes.set(title=f"{path.stem}: {name} (°)", xticks=range(-60, 61, GRID), yticks=[])
            axes.grid(axis="x", color="red", alpha=0.4)
    figure.savefig(picture, dpi=90)
    values = np.ravel(everything)
    values = values[np.abs(values) > GRID / 2]  # people really do look at the camera
    on_grid = np.abs((values + GRID / 2) % GRID - GRID / 2) < GRID / 6
    print(f"Of {len(values)} angles, {on_grid.mean():.0%} lie within 2.5° of the grid; an even spread gives 33%.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pointing", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--portraits", type=Path)
    parser.add_argument("--unlabelled", type=Path, nargs="+")
    options = parser.parse_args()
    cv2.setNumThreads(1)

    folds = [Models(gaze_model=path) for path in sorted(options.folds.glob("fold*.onnx"))]
    answers = [answer for fold in folds for answer in stares.answer_stares(find_stares(options.pointing), fold)]
    print("Pointing'04, cross-validated:", json.dumps(stares.score_stares(answers)))
    if PEER.exists() and find_spec("openvino"):
        print("Pointing'04, the ready-made chain:", json.dumps(peer_on_stares(options.pointing)))
        if options.portraits:
            print("Portraits, the ready-made chain:", json.dumps(peer_on_portraits(options.portraits)))
    if options.unlabelled:
        histograms(options.unlabelled[0], options.unlabelled[1:])
