"""How well one look at the sheet sets a lab up: python benchmarks/sheet_setup.py [FOLDER_OF_REAL_FISHEYE_PAIRS]

The sheet is drawn among balls, with blur, noise and JPEG. Each lens differs from the known one as another robot's may.
With a folder, each of its real boards is fitted alone instead, and compared with the calibration from all of them.
"""

import math
import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from boards import apart
from sheets import BALLS, VGA_100, VGA_200, eyes, sheet_picture
from support import degrees_between, looking_at

from nico_gaze.calibration.lens import calibrate_lens
from nico_gaze.calibration.lens_priors import ANY_ZOOM, known_prior
from nico_gaze.calibration.sheet_fit import CURL, fit_views, likeliest_lenses
from nico_gaze.calibration.sheet_views import SheetView
from nico_gaze.calibration.survey import MAX_FOCAL_SIGMA, survey
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Board
from nico_gaze.finding.sheet import find_sheet, lying_at
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sources import file_frames
from nico_gaze.scene.lenses import LOGITECH, SEE3CAM_100, SEE3CAM_200

SCENES, FACE = 20, np.array([0.95, 0, 0.38])
CASES = {
    "1080p, zoom 200": (SEE3CAM_200, {}),
    "1080p, zoom 100": (SEE3CAM_100, {}),
    "640x480, zoom 200": (VGA_200, {}),
    "640x480, zoom 100": (VGA_100, {}),
    "640x480, Logitech": (LOGITECH, {}),
    "720p webcam, alone": (Lens.webcam((1280, 720)), {}),
    "1080p, zoom 200, printed at 96%": (SEE3CAM_200, {"scale": 0.96}),
    "1080p, zoom 200, curled by 5 mm": (SEE3CAM_200, {"curl": 0.005}),
}


def another(lens: Lens, rng: np.random.Generator) -> Lens:
    """The centre moves by up to 15 px at zoom 200, twice as far as it is off the middle in NICO's calibration."""
    lens = lens.zoomed(rng.uniform(0.95, 1.05))
    centre = lens.centre + rng.uniform(-0.017, 0.017, 2) * lens.focal
    k1 = lens.coefficients[0] + rng.normal(0, 0.01 if lens.model == "equidistant" else 0.05)
    return replace(lens, centre=tuple(centre), coefficients=(k1, *lens.coefficients[1:]))


def scene_errors(known: Lens, faults: dict[str, float], rng: np.random.Generator) -> list[float]:
    """Of the worse camera: mm, degrees, % of focal length, degrees toward a face; the baseline; and how many sigmas."""
    is_webcam = known.model != "equidistant"
    poses = eyes(rng.uniform(0.3, 0.4), rng.uniform(18, 30) + 8 * is_webcam, rng.uniform(-10, 10))
    cameras = dict(zip(Camera, poses[: 1 if is_webcam else 2], strict=False))
    lenses = {camera: another(known, rng) for camera in cameras}
    x, y, blur = rng.uniform([0.42, -0.1, 0.5], [0.55, 0.1, 1.0])
    images = {
        camera: sheet_picture(lenses[camera], pose, lying_at(x, y), balls=BALLS, blur=blur, **faults)
        for camera, pose in cameras.items()
    }
    found = survey([SheetView.of(images)], dict.fromkeys(cameras, known.size)).with_centre(x, y)
    baseline = math.dist(*(pose.position for pose in found.cameras.values())) if len(cameras) == 2 else 0.07
    errors = []
    for camera, true in cameras.items():
        lens, pose, toward = found.lenses[camera], found.cameras[camera], FACE - true.position
        (shift, turn), focal = apart(pose, true), abs(lens.focal[0] / lenses[camera].focal[0] - 1)
        ray = pose.rotation @ lens.unproject(lenses[camera].project(toward @ true.rotation))
        sigmas = shift / 1000 / found.pose_sigma.position, math.radians(turn) / found.pose_sigma.orientation
        worst = max(*sigmas, focal / lens.focal_sigma)
        errors.append([shift, turn, 100 * focal, degrees_between(ray, toward), 1000 * abs(baseline - 0.07), worst])
    return np.max(errors, 0).tolist()


def drawn() -> None:
    print("median / worst: position mm, angle °, focal %, ray to a face °, baseline mm, in stated sigmas; refused")
    for name, (lens, faults) in CASES.items():
        rng, errors = np.random.default_rng(0), []
        for _ in range(SCENES):
            try:
                errors.append(scene_errors(lens, faults, rng))
            except GazeError as error:
                print(error, file=sys.stderr)
        cells = [f"{np.median(column):.1f} / {max(column):.1f}" for column in np.transpose(errors)]
        print("|", " | ".join([name, *cells, str(SCENES - len(errors))]), "|", flush=True)
    for name, image in (("with", sheet_picture(SEE3CAM_200, eyes()[0])), ("without", looking_at("robot"))):
        start = time.process_time()
        for _ in range(50):
            find_sheet(image, SEE3CAM_200)
        print(f"One search at 1080p {name} the sheet: {(time.process_time() - start) * 20:.0f} ms")


def real(folder: Path) -> None:
    for camera in Camera:
        images = [frame.image for frame in file_frames(folder / f"{camera}*.jpg")]
        views, size = list(filter(None, map(Board(9, 6, 0.02423).find, images))), images[0].shape[1::-1]
        full = calibrate_lens(views, size, "equidistant", np.max(images, 0)[..., 1])[0]
        alone = [[SheetView({camera: view})] for view in views]
        unknown = [likeliest_lenses(view, {camera: size}, {})[camera] for view in alone]
        of_its_shape = [fit_views(view, {camera: known_prior(full, ANY_ZOOM)}, [CURL]) for view in alone]
        for name, fits in (("an unknown lens", unknown), ("all but the zoom known", of_its_shape)):
            errors = np.array([abs(fit.lenses[camera].focal[0] / full.focal[0] - 1) for fit in fits])
            sigmas = np.array([fit.lenses[camera].focal_sigma for fit in fits])
            accepted = sigmas <= MAX_FOCAL_SIGMA
            errors, within = errors[accepted], (errors < 2 * sigmas)[accepted].sum()
            print(
                f"{camera}, {name}: {len(errors)} of {len(views)} views are accepted. The focal length is off by "
                f"{np.median(errors):.1%} at the median and {errors.max():.1%} at worst; {within} within two sigmas."
            )


cv2.setNumThreads(1)
if len(sys.argv) > 1:
    real(Path(sys.argv[1]))
else:
    drawn()
