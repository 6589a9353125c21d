"""What a real camera does to a picture of eyes."""

import math

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.training.faults import Faults

LEVELS = np.linspace(0, 1, 256)
GREY = np.array([0.114, 0.587, 0.299])
NOISE = np.random.default_rng(0).normal(size=(512, 512)).astype(np.float32)
CLOUDS: Image = cv2.GaussianBlur(NOISE, (0, 0), 9)
CLOUDS /= CLOUDS.std()
BLOTCHES: Image = cv2.GaussianBlur(NOISE.T, (0, 0), 1.5)
BLOTCHES /= BLOTCHES.std()


def window(texture: Image, shape: tuple[int, ...], rng: np.random.Generator) -> Image:
    row, column = int(rng.random() * (len(texture) - shape[0])), int(rng.random() * (len(texture) - shape[1]))
    return texture[row : row + shape[0], column : column + shape[1]].reshape(shape[:2] + (1,) * (len(shape) - 2))


def cast_colour(strip: Image, colour: bool, rng: np.random.Generator) -> Image:
    """Another white balance. In grey, it changes the contrast between iris, white and skin."""
    if strip.ndim == 2:
        return strip
    if colour:
        return cv2.transform(strip, np.diag(rng.lognormal(0, 0.12, 3)))
    weights = GREY * rng.lognormal(0, 0.8, 3)
    return cv2.transform(strip, weights[None] / weights.sum())


def _streak(length: float, angle: float) -> Numbers:
    """The kernel of a straight motion."""
    side = 2 * math.ceil(length / 2) + 1
    along = np.linspace(-length / 2, length / 2, 4 * side)
    columns, rows = (np.rint(side // 2 + along * part).astype(int) for part in (math.cos(angle), math.sin(angle)))
    kernel = np.zeros((side, side), np.float32)
    np.add.at(kernel, (rows, columns), 1 / len(along))
    return kernel


def _blurred(image: Image, faults: Faults, rng: np.random.Generator) -> tuple[Image, float]:
    """With the standard deviation of a strong blur from top to bottom, which is what hides the lids' opening."""
    if rng.random() < faults.motion:
        length, angle = rng.uniform(*faults.motion_length), rng.normal(math.pi / 2, 0.7)  # heads nod most
        return cv2.filter2D(image, -1, _streak(length, angle)), length * abs(math.sin(angle)) / math.sqrt(12)
    if rng.random() < faults.defocus:
        sigma = rng.uniform(*faults.defocus_sigma)
        return cv2.GaussianBlur(image, (0, 0), sigma), sigma
    if rng.random() < faults.soft_focus:
        return cv2.GaussianBlur(image, (5, 5), rng.uniform(0.3, 1.3), sigmaY=rng.uniform(0.3, 1.1)), 0
    if rng.random() < 0.3:  # sharpened
        return image + rng.uniform(0, 1) * (image - cv2.blur(image, (3, 3))), 0
    return image, 0


def _compressed(image: Image, faults: Faults, rng: np.random.Generator) -> Image:
    luck = rng.random()
    if luck >= faults.heavy_jpeg + faults.jpeg:
        return image
    quality = rng.uniform(*(faults.heavy_jpeg_quality if luck < faults.heavy_jpeg else faults.jpeg_quality))
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))


def degrade(strip: Image, eye_pixels: float, faults: Faults, rng: np.random.Generator) -> tuple[Image, bool]:
    """The strip through another camera, and whether it is too blurred to read.

    `eye_pixels` is the distance between its pupils.
    """
    contrast = rng.uniform(0, 0.6) * rng.random()
    veil = 0.05 * rng.random() ** 3  # stray light in the lens lifts the blacks
    curve = (LEVELS**2.2 * (1 - veil) + veil) ** (1 / 2.2)
    curve **= math.exp(rng.normal(0, 0.3))
    curve += contrast * (curve * curve * (3 - 2 * curve) - curve)
    image: Image = cv2.LUT(strip, (curve * 255 * rng.uniform(0.55, 1.25)).astype(np.float32))
    image *= (
        1
        + rng.uniform(0, 0.14) * window(CLOUDS, image.shape, rng)
        + rng.uniform(0, 0.04) * window(BLOTCHES, image.shape, rng)
    )
    if rng.random() < faults.glare:  # on glasses
        image += np.clip(window(CLOUDS, image.shape, rng) * rng.uniform(20, 150) - 40, 0, rng.uniform(15, 90))
    image, blur = _blurred(image, faults, rng)
    scale = min(rng.uniform(*faults.eye_pixels) / eye_pixels, 1)
    if scale < 1:
        size = round(image.shape[1] * scale), round(image.shape[0] * scale)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if faults.anti_aliasing else cv2.INTER_LINEAR)
    image += faults.noise * rng.random() ** 2 * window(NOISE, image.shape, rng)
    image = _compressed(np.clip(image, 0, 255).astype(np.uint8), faults, rng)
    return cv2.resize(image, strip.shape[1::-1]), blur > faults.hopeless_blur
