"""The demo's room at half its resolution, as a camera that has been turned or zoomed sees it."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, looking_at

from nico_gaze.finding.sheet import SHEET, lying_at
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import sample_at
from nico_gaze.problems import Cause
from nico_gaze.scene.workspace import SheetPlace, read_workspace

HALF = LENS.resized((960, 540))
WORKSPACE = read_workspace(DEMO / "workspace.yaml")
WITH_SHEET = WORKSPACE.model_copy(update={"sheet": SheetPlace(center=(0.44, 0))})
LEFT = WORKSPACE.fixed_poses["left"]
OF_GEOMETRY = {Cause.MOVED, Cause.ZOOMED, Cause.POSE_LOST, Cause.POSE_UNSURE, Cause.SHEET_DRIFT, Cause.WRONG_ZOOM}


def turn(yaw, pitch=0):
    return Rotation.from_euler("yx", [yaw, pitch], degrees=True).as_matrix()


def turned_left(yaw, pitch=0):
    return Pose(LEFT.rotation @ turn(yaw, pitch), LEFT.position)


@cache
def _rays(zoom):
    return HALF.zoomed(zoom).unproject(np.stack(np.meshgrid(*map(np.arange, HALF.size)), -1)).astype(np.float32)


@cache
def _pixels(yaw, pitch, zoom):
    return np.nan_to_num(HALF.project(_rays(zoom) @ turn(yaw, pitch).T), nan=-1e4).astype(np.float32)


def knocked(image, yaw=0, pitch=0, zoom=1.0):
    return sample_at(image, _pixels(yaw, pitch, zoom))


@cache
def _room(target, eye):
    return cv2.resize(looking_at(target, eye), HALF.size, interpolation=cv2.INTER_AREA)


def room(target="blue_ball", eye="left"):
    return _room(target, eye).copy()


def bare_room():
    """The person before a plain wall."""
    image = np.full_like(room(), 120)
    image[10:190, 385:515] = room()[10:190, 385:515]
    return image


def with_sheet(image, x=0.44, y=0.0, place=None):
    camera = (place or lying_at(x, y)).inverse() @ LEFT
    rays = _rays(1.0) @ camera.rotation.T
    hits = (camera.position - rays * camera.position[2] / np.minimum(rays[..., 2:], -1e-6))[..., :2]
    picture = cv2.GaussianBlur(SHEET.picture(32), (0, 0), 1)
    pixels = (hits * [1, -1] * 32 / SHEET.square + (np.array(picture.shape[::-1]) - 1) / 2).astype(np.float32)
    drawn = cv2.cvtColor(picture // 5 * 4 + 20, cv2.COLOR_GRAY2BGR)
    return cv2.remap(drawn, pixels.clip(-9, 999), None, cv2.INTER_LINEAR, image.copy(), cv2.BORDER_TRANSPARENT)


def play(pipeline, images, start=0.0, rate=10, **more):
    return [pipeline.process(image, start + number / rate, **more) for number, image in enumerate(images)]


def causes(*results):
    return {problem.cause for result in results for problem in result.problems} & OF_GEOMETRY


def error(result, true):
    """Of the left camera's pose, in centimetres and degrees."""
    found = result.cameras["left"]
    angle = Rotation.from_matrix(found.rotation.T @ true.rotation).magnitude()
    return np.array([100 * np.linalg.norm(found.position - true.position), np.degrees(angle)])
