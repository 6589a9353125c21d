"""What hands cost through Python and the command line: python benchmarks/hands_speed.py

The hands are those of a rendered person at 1080p. Their half of the picture sways, so that both move in every frame.
"""

import math
import subprocess
import time
from pathlib import Path

import numpy as np

from nico_gaze import GazePipeline
from nico_gaze.media.sources import file_frames

ROOT = Path(__file__).parents[1]
LAB, DEMO = ROOT / "test/data/pointing", ROOT / "demo"
FRAMES, RATE, SWAY_FRAMES = 300, 30, 30


def swaying(camera: str) -> list[np.ndarray]:
    still, frames = next(iter(file_frames(LAB / f"{camera}.mp4"))).image, []
    for number in range(SWAY_FRAMES):
        frames.append(still.copy())
        frames[-1][480:760] = np.roll(still[480:760], round(30 * math.sin(math.tau * number / SWAY_FRAMES)), 1)
    return frames


def run(name: str, lab: Path, left: list[np.ndarray], right: list[np.ndarray], **settings: bool) -> GazePipeline:
    pipeline, times, looks = GazePipeline.from_files(lab=lab, **settings), [], set()
    pipeline.process(left[0], 0.0, right[0] if right else None)
    began, spent = time.perf_counter(), time.process_time()
    for number in range(1, FRAMES + 1):
        if settings.get("live"):
            time.sleep(max(began + number / RATE - time.perf_counter(), 0))
        start, index = time.perf_counter(), number % len(left)
        result = pipeline.process(left[index], number / RATE, right[index] if right else None)
        times.append(1000 * (time.perf_counter() - start))
        looks |= {hand.stamp for hand in result.hands}
    seconds, load = FRAMES / RATE, (time.process_time() - spent) / (FRAMES / RATE)
    print(
        f"{name:34} mean {np.mean(times):5.1f} ms, 99th percentile {np.percentile(times, 99):5.1f} ms, "
        f"{load:4.0%} of a core, hands at {len(looks) / seconds:4.1f} Hz"
    )
    pipeline.close()
    return pipeline


if __name__ == "__main__":
    left, right = swaying("left"), swaying("right")
    demo = [frame.image for frame in file_frames(DEMO / "left.mp4")]
    run("No hand in view, off", DEMO, demo, [])
    run("No hand in view, on", DEMO, demo, [], hands=True)
    run("Two hands, off", LAB, left, [])
    run("Two hands, on", LAB, left, [], hands=True)
    run("Live, off", LAB, left, [], live=True)
    run("Live, on", LAB, left, [], hands=True, live=True)
    pipeline = run("Live in stereo, on", LAB, left, right, hands=True, live=True)
    start = time.perf_counter()
    pipeline.referent()
    print(f"{'referent()':34} {1000 * (time.perf_counter() - start):.1f} ms")
    for option in ("--no-hands", "--hands"):
        command = ["nico-gaze", "run", DEMO / "left.mp4", "--lab", DEMO, option]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        print(f"{'nico-gaze run, the demo, ' + option:34} {time.perf_counter() - start:.1f} s")
