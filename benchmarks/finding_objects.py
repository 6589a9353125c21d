"""Objects found by name: python benchmarks/finding_objects.py [--real REAL_TABLE [--picture PNG]] [--rendered FOLDER]

REAL_TABLE has folders of real frames, in which the objects' pixels below are model-labelled.
FOLDER is from `nico-gaze synthesize sequence`, whose balls are then named in place of their positions.
"""

import argparse
import math
from pathlib import Path

import cv2
import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.drawing.overlay import draw_overlay
from nico_gaze.evaluation.scenes import read_truth, scene_folders, true_target
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.media.sources import file_frames, read_image
from nico_gaze.scene.workspace import NamedObject, read_workspace

REAL = {
    "four-objects": {
        "red mug": (243, 416),
        "green pear": (178, 351),
        "orange flower": (385, 432),
        "red can of crisps": (519, 330),
    },
    "two-objects": {"orange flower": (275, 435), "red can of crisps": (490, 386)},
    "two-people": {"red mug": (367, 402), "mustard bottle": (463, 340), "pink soap bottle": (259, 338)},
}
ABSENT = [("banana", "blue book", "scissors"), ("apple", "red ball", "toy car"), ("lemon", "yellow cup", "green block")]
NEAR = 35  # pixels


def by_name(workspace, names):
    things = tuple(NamedObject(id=name.replace(" ", "_"), looks_like=name) for name in names)
    return workspace.model_copy(update={"objects": (), "named_objects": things})


def real(folder: Path, picture: Path | None) -> None:
    """Every fourth frame, each alone, and with three absent names in turn."""
    lenses, workspace = read_lenses(folder / "camera.yaml", None), read_workspace(folder / "four-objects.yaml")
    right, named, invented, overlays = 0, 0, [], []
    for name, pixels in REAL.items():
        pipelines = [GazePipeline(lenses, by_name(workspace, [*pixels, *absent])) for absent in ABSENT]
        for number, frame in enumerate(list(file_frames(folder / name))[::4]):
            (pipeline := pipelines[number % len(ABSENT)]).reset()
            capture = pipeline.rig.capture({Camera.LEFT: Frame(frame.image, 0.0)})
            result = pipeline.read(capture)
            named += len(pixels)
            for thing in result.objects:
                pixel = lenses[Camera.LEFT].project(result.viewpoint.inverse().apply(thing.position))
                is_right = math.dist(pixel, pixels.get(thing.id.replace("_", " "), (-99, -99))) < NEAR
                right += is_right
                invented += [] if is_right else [f"{name}/{frame.source}: {thing.id}"]
            overlays.append(draw_overlay(capture.shots[0], result, None))
    print(f"Real: {right} of {named} boxed rightly; {len(invented)} misplaced or invented", *invented, sep="\n  ")
    if picture:
        rows = np.array_split(np.array(overlays[: len(overlays) // 4 * 4]), len(overlays) // 4)
        cv2.imwrite(str(picture), np.vstack([np.hstack(row) for row in rows]))


def rendered(folder: Path) -> None:
    for stereo in (False, True):
        misses, hits = [], {"true positions": [], "found": []}
        for scene in scene_folders(folder):
            lenses, workspace = (
                read_lenses(scene / "left.yaml", scene / "right.yaml"),
                read_workspace(scene / "workspace.yaml"),
            )
            places = {thing.id: thing.position for thing in workspace.objects}
            finder = GazePipeline(lenses, by_name(workspace, [id.replace("_", " ") for id in places]))
            pipelines = {"true positions": GazePipeline(lenses, workspace), "found": finder}
            for truth in read_truth(scene):
                left, right = (read_image(scene / eye / truth["image"]) for eye in Camera)
                for name, pipeline in pipelines.items():
                    result = pipeline.process(left, truth["stamp"], right if stereo else None)
                    hits[name].append(result.attended == true_target(truth))
            found = {thing.id: thing.position for thing in result.objects}
            misses += [math.dist(place, found.get(id, (9, 9, 9))) for id, place in places.items()]
        shares = ", ".join(f"{np.mean(values):.1%} with {name}" for name, values in hits.items())
        print(
            f"Rendered, {'stereo' if stereo else 'one camera'}: {np.sum(np.less(misses, 0.1))} of {len(misses)} found, "
            f"the median {100 * np.median(misses):.1f} cm off; the right target in {shares}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--real", "--picture", "--rendered"):
        parser.add_argument(option, type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.real:
        real(options.real, options.picture)
    if options.rendered:
        rendered(options.rendered)
