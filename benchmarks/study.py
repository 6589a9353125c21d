"""A study with known trials: python benchmarks/study.py SCENES

SCENES is from `nico-gaze synthesize scenes`. Each person's stills become a stereo film with sensor noise, in which each
look lasts 1 to 2 s. A trial starts 0.3 to 0.8 s before its look. The truth stands in for the coder.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil

from nico_gaze.evaluation.scenes import read_truth, scene_folders
from nico_gaze.media.csv_files import write_csv

DEMO = Path(__file__).resolve().parents[1] / "demo"
RATE, ROUNDS = 30, 2
COLUMNS = ["participant", "recording", "right", "workspace", "labels", "trial", "start_s", "length_s", "target"]
rng = np.random.default_rng(0)


def film(scene: Path) -> list[list]:
    """Writes one person's recordings and labels, and gives their trials, each with its true latency and dwell."""
    looks = read_truth(scene) * ROUNDS
    lengths = rng.integers(RATE, 2 * RATE, len(looks))
    noise = rng.normal(0, 3, (1100, 1940, 3)).astype(np.int16)
    for eye in ("left", "right"):
        video = cv2.VideoWriter(f"{scene.name}-{eye}.mp4", cv2.VideoWriter.fourcc(*"mp4v"), RATE, (1920, 1080))
        for look, length in zip(looks, lengths, strict=True):
            image = cv2.imread(str(scene / eye / look["image"]))
            for row, column in rng.integers(0, 20, (length, 2)):
                video.write(cv2.add(image, noise[row : row + 1080, column : column + 1920], dtype=cv2.CV_8U))
        video.release()
    starts = (np.cumsum(lengths) - lengths) / RATE
    labels = list(zip([look["looking_at"] for look in looks], starts, lengths / RATE, strict=True))
    write_csv(Path(f"{scene.name}.csv"), ["target", "start_s", "length_s"], labels)
    files = [f"{scene.name}-left.mp4", f"{scene.name}-right.mp4", scene / "workspace.yaml", f"{scene.name}.csv"]
    ends = np.minimum(starts + lengths / RATE + 0.5, lengths.sum() / RATE)  # a trial that is cut short has no dwell
    return [
        [scene.name, *files, number, start - latency, ends[number] - start + latency, target, latency, length]
        for number, ((target, start, length), latency) in enumerate(
            zip(labels, rng.uniform(0.3, 0.8, len(looks)), strict=True)
        )
        if number and target != "away"
    ]


def study(name: str, table: str, output: str, scene: Path, cores: int) -> None:
    """Memory is that of all its processes together, at their fullest."""
    cameras = ["--camera", scene / "left.yaml", "--right-camera", scene / "right.yaml"]
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        ["taskset", "-c", allowed, "nico-gaze", "study", table, *cameras, "--output", output],
        stdout=subprocess.PIPE,
        text=True,
    )
    while process.poll() is None:
        try:
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    assert process.returncode == 0
    print(
        f"{name:30} {time.perf_counter() - start:5.1f} s {peak / 2**20:5.0f} MB  {process.stdout.readline().strip()}",
        flush=True,
    )


if __name__ == "__main__":
    scenes = [scene.resolve() for scene in scene_folders(Path(sys.argv[1]))]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        trials = [trial for scene in scenes for trial in film(scene)]
        write_csv(Path("trials.csv"), [*COLUMNS, "true_latency", "true_dwell"], trials)
        study(f"{len(scenes)} recordings, one core", "trials.csv", "one", scenes[0], 1)
        study(f"{len(scenes)} recordings, two cores", "trials.csv", "two", scenes[0], 2)
        study("Measured again", "trials.csv", "two", scenes[0], 2)
        rows = list(csv.DictReader(Path("two/measures.csv").read_text().splitlines()))
        names = "first_look_s", "true_latency", "dwell_s", "true_dwell"
        first, latency, dwell, true_dwell = (np.array([float(row[name] or "inf") for row in rows]) for name in names)
        print(
            f"Of {len(rows)} trials, {np.sum(np.abs(first - latency) <= 0.1)} have their latency within 100 ms (median "
            f"{1000 * np.median(np.abs(first - latency)):.0f} ms), "
            f"and {np.sum(np.abs(dwell / true_dwell - 1) <= 0.05)} their dwell within 5%"
        )

        for copies in (2, 20):
            short = [[number, f"{number}.mp4", 1, 0, 1, "robot", DEMO / "workspace.yaml"] for number in range(copies)]
            for number in range(copies):
                Path(f"{number}.mp4").write_bytes((DEMO / "left.mp4").read_bytes())
            write_csv(Path("copies.csv"), [*COLUMNS[:2], *COLUMNS[-4:], "workspace"], short)
            study(f"{copies} copies of the demo", "copies.csv", f"copies{copies}", scenes[0], 2)
