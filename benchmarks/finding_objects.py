"""Objects found by name: python benchmarks/finding_objects.py [--real FOLDER [--picture PNG]] [--cubes FOLDER] [--demo]

--real has folders of real frames, in which the objects' pixels below are model-labelled. --cubes has real frames of
cubes, each with its workspace. --demo is the rendered film. Each frame is searched alone, three times: for what is
there, for absent things of a like colour or shape, and for other absent things.
--rendered is a folder from `nico-gaze synthesize sequence`, whose balls are then named in place of their positions.
"""

import argparse
import math
from collections import Counter, defaultdict
from itertools import islice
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
# Absent things. Each frame takes the next list.
LOOK_ALIKES = {
    "four-objects": [
        ("tennis ball", "red apple", "orange", "ketchup bottle"),
        ("lime", "red bowl", "peach", "red box"),
        ("green apple", "tomato", "carrot", "red bottle"),
    ],
    "two-objects": [("red mug", "orange ball", "ketchup bottle", "sponge"), ("peach", "red box", "candle", "cookie")],
    "two-people": [
        ("red apple", "yellow cup", "pink cup", "wine bottle"),
        ("red bowl", "banana", "vase", "yellow box"),
        ("red can", "rubber duck", "candle", "teapot"),
    ],
    "cubes": [
        ("red apple", "lemon", "green ball", "blue cube"),
        ("red mug", "yellow sponge", "green book", "tomato"),
        ("red ball", "banana", "lime", "yellow cup"),
    ],
    "demo": [
        ("red apple", "lemon", "green block", "white cup"),
        ("tomato", "lime", "egg", "blue bowl"),
        ("red mug", "yellow cube", "green apple", "plum"),
    ],
}
OTHERS = [
    ("blue book", "scissors", "teddy bear", "phone"),
    ("toy car", "spoon", "hammer", "keys"),
    ("pen", "shoe", "plate", "remote control"),
]
NEAR = 35  # pixels
DEMO = Path(__file__).parents[1] / "demo"


def by_name(workspace, names):
    things = tuple(NamedObject(id=name.replace(" ", "_"), looks_like=name) for name in names)
    return workspace.model_copy(update={"objects": (), "named_objects": things})


class Tally:
    def __init__(self, lenses) -> None:
        self.lenses, self.overlays = lenses, []
        self.listed, self.right, self.wrong = Counter(), [], defaultdict(list)  # the last two hold confidences
        self.faults = Counter()

    def add(self, scene: str, number: int, image, workspace, pixels) -> None:
        alike, others = LOOK_ALIKES[scene], OTHERS[number % len(OTHERS)]
        for sort, names in {"present": pixels, "look-alike": alike[number % len(alike)], "other": others}.items():
            pipeline = GazePipeline(self.lenses, by_name(workspace, names))
            capture = pipeline.rig.capture({Camera.LEFT: Frame(image, 0.0)})
            result = pipeline.read(capture)
            self.listed[sort] += len(names)
            missed = set(names) & set(pixels)
            for thing in result.objects:
                name, pixel = thing.id.replace("_", " "), self.pixel_of(thing.position, workspace)
                if name in missed and math.dist(pixel, pixels[name]) < NEAR:
                    self.right.append(thing.confidence)
                    missed.remove(name)
                elif sort == "present" or name in names:  # an absent name counts once
                    self.wrong[sort].append(thing.confidence)
                    self.faults[f"false {name}"] += 1
            self.faults.update(f"missed {name}" for name in missed)
            if sort == "present":
                self.overlays.append(draw_overlay(capture.shots[0], result, None))

    def pixel_of(self, position, workspace):
        return self.lenses[Camera.LEFT].project(workspace.fixed_poses[Camera.LEFT].inverse().apply(np.array(position)))

    def show(self, title: str) -> None:
        def summary(confidences):
            return f"{len(confidences)} ({np.sum(np.greater_equal(confidences, 0.8))} with a confidence of 0.8 or more)"

        print(f"{title}\n  of {self.listed['present']} present objects, found: {summary(self.right)}")
        print(f"  misplaced, or a false second one: {summary(self.wrong['present'])}")
        for sort in ("look-alike", "other"):
            print(f"  of {self.listed[sort]} absent {sort} names, invented: {summary(self.wrong[sort])}")
        print("  " + ", ".join(f"{fault} x{count}" for fault, count in self.faults.most_common()), flush=True)


def real(folder: Path, picture: Path | None) -> None:
    tally, workspace = Tally(read_lenses(folder / "camera.yaml", None)), read_workspace(folder / "four-objects.yaml")
    for scene, pixels in REAL.items():
        for number, frame in enumerate(list(file_frames(folder / scene))[::4]):
            tally.add(scene, number, frame.image, workspace, pixels)
    tally.show("Real table, every fourth frame")
    if picture:
        overlays = tally.overlays[: len(tally.overlays) // 4 * 4]
        rows = np.array_split(np.array(overlays), len(overlays) // 4)
        cv2.imwrite(str(picture), np.vstack([np.hstack(row) for row in rows]))


def cubes(folder: Path) -> None:
    tally = Tally(read_lenses(folder / "camera.yaml", None))
    for number, path in enumerate(sorted(folder.glob("*.jpg"))):
        workspace = read_workspace(path.with_suffix(".yaml"))
        pixels = {f"{thing.id} cube": tally.pixel_of(thing.position, workspace) for thing in workspace.objects}
        tally.add("cubes", number, read_image(path), workspace, pixels)
    tally.show("Real cubes")


def demo() -> None:
    tally, workspace = Tally(read_lenses(DEMO / "left.yaml", None)), read_workspace(DEMO / "workspace.yaml")
    pixels = {thing.id.replace("_", " "): tally.pixel_of(thing.position, workspace) for thing in workspace.objects}
    for number, frame in enumerate(islice(file_frames(DEMO / "left.mp4"), 0, 240, 80)):
        tally.add("demo", number, frame.image, workspace, pixels)
    tally.show("Rendered balls")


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
    for option in ("--real", "--picture", "--cubes", "--rendered"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--demo", action="store_true")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.real:
        real(options.real, options.picture)
    if options.cubes:
        cubes(options.cubes)
    if options.demo:
        demo()
    if options.rendered:
        rendered(options.rendered)
