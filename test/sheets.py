"""Pictures of the printed sheet on the demo's table, through any lens."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from support import DEMO, looking_at

from nico_gaze.calibration.lens_priors import cut_to
from nico_gaze.drawing.sheet import DPI, INCH, PAGE, page_picture
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.lenses import SEE3CAM_100, SEE3CAM_200
from nico_gaze.scene.workspace import read_workspace

BALLS = np.array([thing.position for thing in read_workspace(DEMO / "workspace.yaml").objects])
VGA_100, VGA_200 = (cut_to(lens, (640, 480)) for lens in (SEE3CAM_100, SEE3CAM_200))
LYING = lying_at(0.44, 0)
SAMPLES = 3  # across each pixel, where the sheet is small


@cache
def _page(shrink):
    return cv2.resize(page_picture(), None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)


@cache
def _background(size):
    return cv2.resize(looking_at("robot"), size, interpolation=cv2.INTER_AREA)


def turned(pose, **degrees):
    """About the pose's own axes, given as x=, y= and z=."""
    turn = Rotation.from_euler("".join(degrees).upper(), list(degrees.values()), degrees=True)
    return replace(pose, rotation=pose.rotation @ turn.as_matrix().reshape(3, 3))


def sheet_picture(lens, camera, sheet=LYING, scale=1.0, curl=0.0, balls=(), blur=0.8, noise=3.0):
    """`curl` lifts the page's far edge by so many metres, and its two sides by half that. It comes as a JPEG would."""
    image, eye = _background(lens.size).copy(), sheet.inverse() @ camera
    outline = np.stack(np.meshgrid(*np.linspace(-0.53, 0.53, 9) * PAGE[:, None] * scale, [0, curl]), -1).reshape(-1, 3)
    reached = lens.project_unchecked(eye.inverse().apply(outline))
    left, top = np.clip(reached.min(0), 0, lens.size).astype(int)
    right, bottom = np.clip(reached.max(0) + 2, 0, lens.size).astype(int)
    if right > left and bottom > top:
        samples = SAMPLES if right - left < 350 else 2
        x, y = ((np.arange(a * samples, b * samples) + 0.5) / samples - 0.5 for a, b in ((left, right), (top, bottom)))
        rays = (lens.unproject(np.stack(np.meshgrid(x, y), -1)) @ eye.rotation.T).astype(np.float32)
        height = 0.0
        for _ in range(4 if curl else 1):
            hits = eye.position[:2] + rays[..., :2] * (height - eye.position[2]) / np.minimum(rays[..., 2:], -1e-6)
            across, up = np.split((hits / (PAGE / 2 * scale)).clip(-1, 1), 2, -1)
            height = curl * (across**2 / 2 + np.maximum(up, 0) ** 2)
        page = _page(5)
        spots = np.nan_to_num(hits * [1, -1] * DPI / INCH / 5 / scale + (np.array(page.shape[::-1]) - 1) / 2, nan=-9)
        layers = cv2.merge([(30 + 0.72 * page).astype(np.uint8), np.full_like(page, 255)])
        seen = cv2.remap(layers, spots.clip(-9, 9999).astype(np.float32), None, cv2.INTER_LINEAR)
        for ball in balls:
            toward = sheet.inverse().apply(ball) - eye.position
            seen[rays @ toward > np.sqrt(toward @ toward - 0.025**2)] = (110, 255)
        seen = cv2.resize(seen, (right - left, bottom - top), interpolation=cv2.INTER_AREA).astype(float)
        image[top:bottom, left:right] = seen[..., :1] + image[top:bottom, left:right] * (1 - seen[..., 1:] / 255)
    grain = np.random.default_rng(int(1e6 * abs(eye.position.sum()))).standard_normal(image.shape[:2], np.float32)
    image = cv2.add(cv2.GaussianBlur(image, (0, 0), blur), cv2.merge([noise * grain] * 3), dtype=cv2.CV_8U)
    return cv2.imdecode(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1], cv2.IMREAD_COLOR)


def eyes(height=0.34, pitch=21.0, yaw=0.0, baseline=0.07):
    """Both cameras, 0.1 m ahead of the table's origin. Pitch is in degrees down, and yaw to the left."""
    head = turned(Pose(np.eye(3), np.array([0.1, 0, height])), z=yaw, y=pitch)
    optical = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5]).as_matrix()
    return [head @ Pose(optical, np.array([0, side * baseline / 2, 0])) for side in (1, -1)]
