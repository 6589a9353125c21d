"""Milliseconds a frame through the Python API, beside the ready-made chain where that is at hand.

python benchmarks/pipeline_speed.py [--long] [VIDEO ...]

It times the demo's rendered clip, and any videos named, which are scaled to 1080p and taken for a webcam's.
"""

import runpy
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.media.sources import file_frames
from nico_gaze.perception.faces.models import FaceMesh
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.scene.reports import Change, Report

DEMO = Path(__file__).parents[1] / "demo"
PEER = DEMO.parents[1] / "shared/peer/peer_chain.py"
FILES = [DEMO / "left.yaml", DEMO / "workspace.yaml", DEMO / "right.yaml"]
ROUNDS = 5
PARTS = {"the mesh": (FaceMesh, "locate"), "the network": (GazeModel, "predict")}
HEAD = np.s_[:400, 770:1070]  # in the demo's left images


def clip(path: Path = DEMO / "left.mp4", count: int = 312) -> list[np.ndarray]:
    return [cv2.resize(frame.image, (1920, 1080)) for frame in islice(file_frames(path), count)]


def timed(process: Callable[..., object], *cameras: Iterable[np.ndarray]) -> list[float]:
    """Without the first frame, which sets things up."""
    times = []
    for number, (left, *right) in enumerate(zip(*cameras, strict=True)):
        start = time.perf_counter()
        process(left, number / 30, *right)
        times.append(1000 * (time.perf_counter() - start))
    return times[1:]


def report(cases: dict[str, Callable[[], list[float]]]) -> None:
    """The cases take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[run() for run in cases.values()] for _ in range(ROUNDS)]
    for name, times in zip(cases, zip(*rounds, strict=True), strict=True):
        print(f"{name:40} mean {np.mean(times):5.2f} ms, 99th percentile {np.percentile(times, 99):5.2f} ms")


def ours(objects: int = 0) -> GazePipeline:
    pipeline = GazePipeline.from_files(*FILES)
    for number, (x, y) in enumerate(np.random.default_rng(0).uniform([0, -0.6], [0.7, 0.6], (objects, 2))):
        pipeline.scene.report(Report([Change(f"thing{number}", (x, y, 0.025))], lifetime=-1), now=0)
    return pipeline


def the_peer(frames: list[np.ndarray]) -> dict[str, Callable[[], list[float]]]:
    if not PEER.exists() or not find_spec("openvino"):
        return {}
    chain = runpy.run_path(str(PEER))["PeerChain"](*FILES[:2])
    return {"  the ready-made chain": lambda: timed(lambda image, _: chain.process(image), frames)}


def the_paper(frames: list[np.ndarray]) -> None:
    """A lower bound: our face stage stands in for RetinaFace, and 6DRepNet has made-up weights."""
    sys.path.insert(0, str(DEMO.parent / "test"))
    from paper_weights import sixdrepnet_weights

    with tempfile.TemporaryDirectory() as folder:
        weights = sixdrepnet_weights(Path(folder, "head.pth"), 0, 0, 0)
        pipeline = GazePipeline.from_files(*FILES, preset="paper", face_model="mesh", head_weights=weights)
    report({"The paper's system, without RetinaFace": lambda: timed(pipeline.process, frames[:20])})


def stages(frames: list[np.ndarray]) -> None:
    spent: Counter[str] = Counter()

    def clocked(name: str, function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start, outcome = time.perf_counter(), function(*arguments)
            spent[name] += 1000 * (time.perf_counter() - start) / len(frames)
            return outcome

        return call

    (pipeline := ours()).process(frames[0], 0)
    with ExitStack() as patches:
        for name, (owner, method) in PARTS.items():
            patches.enter_context(patch.object(owner, method, clocked(name, getattr(owner, method))))
        for number, image in enumerate(frames, 1):
            for name, seconds in pipeline.process(image, number / 30).durations.items():
                spent[name] += 1000 * seconds / len(frames)
    print("Stages, and two models within them:", ", ".join(f"{name} {ms:.2f} ms" for name, ms in spent.items()))


def crowd(image: np.ndarray, people: int) -> np.ndarray:
    """Copies of the head in two rows, in an empty room."""
    head, image = image[HEAD], image.copy()
    image[:420, 700:1250] = 128
    for row, column in [(row, column) for column in (640, 980, 300, 1320) for row in (120, 560)][:people]:
        image[row : row + 400, column : column + 300] = head
    return image


def among(people: int, frames: list[np.ndarray]) -> list[float]:
    times = timed((pipeline := ours()).process, [crowd(image, people) for image in frames])
    assert len(pipeline.process(crowd(frames[-1], people), len(frames) / 30).people) == people
    return times


def slowest_find(image: np.ndarray) -> None:
    empty, waits = crowd(image, 0), []
    for phase, (row, column) in zip(range(1, 19), cycle([(0, 20), (660, 1600), (300, 800)]), strict=False):
        pipeline, there = ours(), empty.copy()
        there[row : row + 400, column : column + 300] = image[HEAD]
        frames = enumerate([empty] * phase + [there] * 30)
        waits.append(next(n for n, frame in frames if pipeline.process(frame, n / 30).people) - phase + 1)
    print(f"{'A newcomer is found within':34} {1000 * max(waits) / 30:.0f} ms")


def memory(frames: list[np.ndarray], count: int) -> None:
    """People come and go, so that ids and tracks are made and dropped too."""
    pipeline, scenes = ours(), frames[:39] * 8 + [crowd(frames[0], 0)] * 70
    for number, image in enumerate(islice(cycle(scenes), count), 1):
        pipeline.process(image, number / 30)
        if number % (count // 5) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"After {number} frames: {pages / 256:.1f} MB, the clip included")


if __name__ == "__main__":
    if "--long" in sys.argv:
        sys.exit(memory(clip(count=39), 100_000))
    left, right = clip(), clip(DEMO / "right.mp4")
    large = [cv2.resize(image, (3840, 2160)) for image in left[:156]]
    report(
        {"1080p, one person": lambda: timed(ours().process, left)}
        | the_peer(left)
        | {"3840x2160": lambda: timed(ours().process, large), "Stereo": lambda: timed(ours().process, left, right)}
        | {"100 objects": lambda: timed(ours(objects=94).process, left)}
    )
    del right, large
    report({f"{people} pasted heads": partial(among, people, left[:78]) for people in (0, 1, 2, 8)})
    for video in map(Path, sys.argv[1:]):
        frames = clip(video)
        report({video.name: lambda frames=frames: timed(GazePipeline().process, frames)} | the_peer(frames))
    slowest_find(left[0])
    stages(left)
    if find_spec("sixdrepnet"):
        the_paper(left)
