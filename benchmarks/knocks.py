"""Knocks and zooms in the middle of rendered films, and false alarms and knocks in real ones.

python benchmarks/knocks.py ../shared/data
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze import GazePipeline
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.geometry.pose import Pose, apart
from nico_gaze.geometry.view import sample_at
from nico_gaze.media.sources import file_frames
from nico_gaze.problems import Cause
from nico_gaze.scene.workspace import read_workspace

DEMO = Path(__file__).parents[1] / "demo"
RATE, LOOK_FRAMES, SETTLING = 10, 6, 3  # frames a second; frames of each look; and those of them that are not scored
# Degrees of yaw, pitch and roll; the zoom; and the frames that it takes, or 0 if it came before the first.
KNOCKS = {
    "none": ((0, 0, 0), 1.0, 1),
    "15° sideways, unnoticed": ((15, 0, 0), 1.0, 0),
    "15° sideways": ((15, 0, 0), 1.0, 1),
    "15° in a second": ((-15, 0, 0), 1.0, RATE),
    "12° up, 5° roll": ((0, 12, 5), 1.0, 1),
    "35° sideways": ((35, 0, 0), 1.0, 1),
    "zoom 250": ((0, 0, 0), 1.25, 1),
    "zoom 150": ((0, 0, 0), 0.75, 1),
}
CORRECTED = {Cause.MOVED, Cause.ZOOMED, Cause.POSE_LOST, Cause.POSE_UNSURE}


def looks_of(folder: Path) -> list[tuple[str, Image]]:
    truth = [line["looking_at"] for line in read_truth(folder)]
    if folder == DEMO:
        frames = zip(truth, file_frames(folder / "left.mp4"), strict=True)
        return [(name, frame.image) for number, (name, frame) in enumerate(frames) if number % 39 == 15]
    return [(name, frame.image) for name, frame in zip(truth, file_frames(folder / "left"), strict=True)]


def knocked(lens: Lens, degrees: Numbers, zoom: float) -> Numbers:
    """Where each pixel of the knocked camera was before. It turns about its own centre."""
    rays = lens.zoomed(zoom).unproject(np.stack(np.meshgrid(*map(np.arange, lens.size)), -1))
    turned = rays @ Rotation.from_euler("yxz", degrees, degrees=True).as_matrix().T
    return np.nan_to_num(lens.project(turned), nan=-1e4).astype(np.float32)


def score_knock(folder: Path, degrees: Numbers, zoom: float, frames: int, is_told: bool) -> Numbers:
    """After the knock: the frames, the right names, the wrong ones, and the seconds in which the pose is lost.

    One that `is_told` has the true lens and pose from the start, as if it had been calibrated anew.
    """
    pipeline = GazePipeline.from_files(folder / "left.yaml", folder / "workspace.yaml")
    lens, looks, counts = pipeline.rig.lenses["left"], looks_of(folder), np.zeros(4)
    pixels, poses = knocked(lens, degrees, zoom), None
    if is_told:
        turn = Pose(Rotation.from_euler("yxz", degrees, degrees=True).as_matrix(), np.zeros(3))
        poses, frames = {"left": pipeline.workspace.fixed_poses["left"] @ turn}, 0
        pipeline = GazePipeline({"left": lens.zoomed(zoom)}, pipeline.workspace)
    for number in range(LOOK_FRAMES if frames else 0):
        pipeline.process(looks[0][1], (number - LOOK_FRAMES) / RATE)
    for number in range(len(looks) * LOOK_FRAMES):
        name, image = looks[number // LOOK_FRAMES]
        if number < frames:
            share = (number + 1) / frames
            pixels = knocked(lens, share * degrees, zoom**share)
        result = pipeline.process(sample_at(image, pixels), number / RATE, poses=poses)
        counts[3] += any(problem.cause is Cause.POSE_LOST for problem in result.problems) / RATE
        if number % LOOK_FRAMES >= SETTLING:
            counts[:3] += 1, result.attended == name, result.attended not in (name, None)
    return counts


def real_films(data: Path) -> Iterator[tuple[str, Iterator[Image]]]:
    """Those from a tripod. The other two videos are from a camera in a hand."""
    yield "video04.mp4", (frame.image for frame in file_frames(data / "real-footage/video04.mp4"))
    for folder in sorted({path.parent for path in (data / "real-table").rglob("*.jpg")}):
        yield folder.name, (frame.image for frame in file_frames(folder) for _ in range(5))


def in_changing_light(images: Iterator[Image]) -> Iterator[Image]:
    """Once a second, the light is switched to another level and another side."""
    rng = np.random.default_rng(0)
    for number, image in enumerate(images):
        if number % 30 == 0:
            gains = np.linspace(*rng.uniform(0.3, 1.5, 2), image.shape[1], dtype=np.float32)[:, None]
        yield cv2.convertScaleAbs(image * gains)


def score_real_film(images: Iterator[Image]) -> str:
    """Its last image is then knocked by 15°."""
    first, workspace = next(images), read_workspace(DEMO / "workspace.yaml")
    lens = replace(Lens.webcam(first.shape[1::-1]), trust=Trust.CALIBRATED)
    pipeline, alarms = GazePipeline({"left": lens}, workspace), []
    for number, image in enumerate(chain([first], images)):
        alarms.append(any(problem.cause in CORRECTED for problem in pipeline.process(image, number / 30).problems))
    result = pipeline.process(sample_at(image, knocked(lens, np.array([15.0, 0, 0]), 1.0)), len(alarms) / 30)
    angle = apart(result.cameras["left"], workspace.fixed_poses["left"])[1]
    causes = [problem.cause.name for problem in result.problems if problem.cause in CORRECTED]
    return f"{sum(alarms)} false alarms in {len(alarms)} frames; the knock reads {np.degrees(angle):.1f}° {causes}"


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    folders = [DEMO, *sorted((data / "scenes").glob("person*"))]
    for (name, (degrees, zoom, frames)), is_told in product(KNOCKS.items(), (False, True)):
        counts = np.array([score_knock(folder, np.array(degrees, float), zoom, frames, is_told) for folder in folders])
        scored, right, wrong, _ = counts.sum(0)
        label = "  calibrated anew" if is_told else name
        print(f"{label}: {right / scored:.0%} right, {wrong / scored:.0%} wrong; seconds lost {counts[:, 3].round(1)}")
    for name, images in real_films(data):
        print(f"{name}: {score_real_film(in_changing_light(images))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
