"""The share of a frame's time that goes to watching the geometry, with all of that work on the frames' own thread.

python benchmarks/localisation_speed.py
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from knocks import DEMO, knocked
from scipy.spatial.transform import Rotation

from nico_gaze import GazePipeline
from nico_gaze.cli.main import main as nico_gaze
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import sample_at
from nico_gaze.media.sources import file_frames
from nico_gaze.stages import LOCALISATION

TABLE = np.s_[760:]
SWEEP = (12 * np.sin(np.linspace(0, 2 * np.pi, 60, endpoint=False))).tolist()  # degrees, in two seconds


def film(has_sheet: bool) -> Iterator[Image]:
    """The demo's clip, with a sensor's noise."""
    sheet = cv2.imread(str(DEMO / "sheet_left.jpg"))
    noises = np.random.default_rng(0).integers(0, 8, (3, *sheet.shape), np.uint8)
    for number, frame in enumerate(file_frames(DEMO / "left.mp4")):
        if has_sheet:
            frame.image[TABLE] = sheet[TABLE]
        yield cv2.add(frame.image, noises[number % 3])


def measure(lab: Path, has_sheet: bool, moves: bool, has_joints: bool) -> str:
    pipeline, durations = GazePipeline.from_files(lab=lab), []
    lens, camera = pipeline.rig.lenses["left"], pipeline.workspace.fixed_poses["left"]
    maps = [knocked(lens, np.array([yaw, 0, 0]), 1.0) for yaw in SWEEP] if moves else []
    for number, image in enumerate(film(has_sheet)):
        turn = Rotation.from_euler("y", SWEEP[number % len(SWEEP)], degrees=True).as_matrix()
        poses = {"left": Pose(camera.rotation @ turn, camera.position)} if has_joints else None
        result = pipeline.process(
            sample_at(image, maps[number % len(maps)]) if moves else image, number / 30, poses=poses
        )
        durations.append((result.durations[LOCALISATION], sum(result.durations.values())))
    own, whole = 1000 * np.mean(durations[1:], 0)
    return f"{own:.2f} of {whole:.1f} ms, {own / whole:.1%}; the first frame {1000 * durations[0][0]:.0f} ms"


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as lab:
        nico_gaze(["setup", str(DEMO / "sheet_left.jpg"), "--output", lab])
        print("A still head:", measure(Path(lab), False, False, False))
        print("A still head, with the sheet:", measure(Path(lab), True, False, False))
        print("A head that never rests, with joints:", measure(Path(lab), False, True, True))
        print("The same without joints:", measure(Path(lab), False, True, False))
        print("The same without joints, with the sheet:", measure(Path(lab), True, True, False))


if __name__ == "__main__":
    main()
