"""The rendered clips that the tests look at, and small builders."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from nico_gaze import GazePipeline
from nico_gaze.capture import Shot, Tick
from nico_gaze.cli.main import main
from nico_gaze.defaults import Camera
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.geometry.view import sample_at
from nico_gaze.media.sheets import label_files, read_sheet
from nico_gaze.media.sources import file_frames
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.stages import FaceStage
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Models

ROOT = Path(__file__).parents[1]
CONFIG, DEMO, NECK = ROOT / "config", ROOT / "demo", ROOT / "test/data/neck"
TRUTH = read_truth(DEMO)
LENS = read_lens(DEMO / "left.yaml")
# For each target, a frame in which the head has settled and the eyes are open.
STEADY = {TRUTH[number]["looking_at"]: number for number in range(15, len(TRUTH), 39)}


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}, which is research data and not part of the project")
    return path


@cache
def _steady_frames(camera):
    frames = enumerate(file_frames(DEMO / f"{camera}.mp4"))
    return {TRUTH[number]["looking_at"]: frame.image for number, frame in frames if number in STEADY.values()}


def looking_at(target, camera="left"):
    return _steady_frames(camera)[target].copy()


def stranger():
    """Another rendered person, about where the demo's sits."""
    picture, _ = next(read_sheet(label_files(ROOT / "test/data/faces")[3]))
    image = np.full((1080, 1920, 3), 120, np.uint8)
    image[100:412, 800:1112] = cv2.resize(picture, (312, 312))
    return image


def demo_pipeline():
    return GazePipeline.from_files(DEMO / "left.yaml", DEMO / "workspace.yaml", DEMO / "right.yaml")


def degrees_between(a, b):
    return np.degrees(angle_between(unit(a), unit(b)))


@cache
def _rays(lens):
    return lens.unproject(np.stack(np.meshgrid(*map(np.arange, lens.size)), -1))


def seen_through(image, lens, rotation=None):
    """A demo frame as another lens would see it from the same place, turned by `rotation`."""
    rays = _rays(lens) if rotation is None else _rays(lens) @ rotation.T
    smooth = cv2.GaussianBlur(image, (0, 0), 0.4 * LENS.focal[0] / lens.focal[0])
    return sample_at(smooth, np.nan_to_num(LENS.project(rays), nan=-1e4).astype(np.float32))


def gaze_at(target, origin=(0.9, 0, 0.4), sigma=0.05, id=1, eyes_usable=True, calibration_fits=True):
    """`sigma` is one number, or yaw's and pitch's."""
    origin = np.array(origin, float)
    direction = unit(np.subtract(target, origin))
    sigma_yaw, sigma_pitch = np.broadcast_to(sigma, 2)
    return PersonGaze(
        id=id,
        origin=origin,
        direction=direction,
        uncorrected=direction,
        sigma_yaw=sigma_yaw,
        sigma_pitch=sigma_pitch,
        yaw=0.0,
        pitch=0.0,
        head_rotation=np.diag([-1.0, -1, 1]),
        origin_covariance=np.zeros((3, 3)),
        eyes_usable=eyes_usable,
        eye_pixels=70.0,
        eye_distance=None,
        calibration_fits=calibration_fits,
        personalised=False,
    )


def shot(image, stamp=0.0, lens=LENS):
    return Shot(Camera.LEFT, image, stamp, lens, "eye", stamp)


def tick(time, first_stamp=0.0):
    return Tick(first_stamp + time, time, first_stamp + time)


def faces_in(image, **models):
    (seen,) = FaceStage(Models(**models), Strip()).find([shot(image)])
    return seen.faces


def plane_picture(texture, pixels_a_metre, pose, lens):
    """What a camera sees of a picture whose centre is at `pose` in its frame, on a white plane."""
    to_plane = pose.inverse()
    rays = _rays(lens) @ to_plane.rotation.T
    hits = (to_plane.position - rays * to_plane.position[2] / np.minimum(rays[..., 2:], -1e-6))[..., :2]
    pixels = np.nan_to_num(hits * [1, -1] * pixels_a_metre + (np.array(texture.shape[::-1]) - 1) / 2, nan=-9)
    smooth = cv2.GaussianBlur(texture, (0, 0), 0.55 * pixels_a_metre * np.linalg.norm(pose.position) / lens.focal[0])
    grey = cv2.remap(smooth, pixels.clip(-9, 9999).astype(np.float32), None, cv2.INTER_LINEAR, borderValue=255)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def tag_picture(tag, size, pose, lens):
    from nico_gaze.finding.tags import DICTIONARY

    marker = np.pad(cv2.aruco.generateImageMarker(DICTIONARY, tag, 96), 12, constant_values=255)
    return plane_picture(marker, 96 / size, pose, lens)


def board_picture(board, pose, lens):
    """Grey levels as paper and ink give them, with sensor noise, and black where the lens sees nothing."""
    image = plane_picture(np.pad(board.picture(48), 24, constant_values=255), 48 / board.square, pose, lens)
    noise = np.random.default_rng(int(1e6 * abs(pose.position.sum()))).normal(0, 2, image.shape[:2])[..., None]
    return ((30 + 0.7 * image + noise) * np.isfinite(_rays(lens)[..., :1])).astype(np.uint8)


def run(*arguments):
    main([str(argument) for argument in arguments])


@cache
def _head():
    camera = read_workspace(DEMO / "workspace.yaml").fixed_poses["left"]
    x, y = LENS.project(camera.inverse().apply(np.array(TRUTH[STEADY["robot"]]["origin"])))
    return looking_at("robot")[max(int(y) - 150, 0) : int(y) + 170, int(x) - 110 : int(x) + 110]


def crowd(*heads):
    """Copies of the demo's head, each as (column, row, scale)."""
    image, head = np.full((1080, 1920, 3), 120, np.uint8), _head()
    for column, row, scale in heads:
        patch = cv2.resize(head, None, fx=scale, fy=scale)
        image[row : row + patch.shape[0], column : column + patch.shape[1]] = patch
    return image
