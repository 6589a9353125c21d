"""Light, covers and cameras, put on a flat face. Levels run from 0 to 1, and lengths are metres on the face."""

import cv2
import numpy as np
from numpy.random import Generator

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.directions import unit
from nico_gaze.perception.faces.flat_face import COLUMNS, ROWS, SPACING, normals, places


def _step(distance: Numbers, width: float = SPACING) -> Numbers:
    """Rises from 0 to 1 over `width`, where `distance` passes zero."""
    return np.clip(0.5 + distance / width, 0, 1)


def _clouds(rng: Generator, cells: int) -> Numbers:
    """Smooth noise with a standard deviation of about 1, and this many blotches across."""
    return cv2.resize(rng.normal(0, 1.4, (cells * ROWS // COLUMNS, cells)), (COLUMNS, ROWS))


def _place(rng: Generator) -> tuple[Numbers, Numbers]:
    """Each pixel's place across and up, on a thing that sits a little askew."""
    across, up = places()
    return across + rng.normal(0, 0.002), up + rng.normal(0, 0.002) + rng.normal(0, 0.04) * across


def _under_cloth(face: Numbers, cover: Numbers, rng: Generator) -> Numbers:
    pleats = rng.integers(2) * rng.normal(0, 0.15) * np.sin(rng.uniform(200, 600) * _place(rng)[1]) ** 3
    cloth = rng.uniform(0.02, 1) * np.exp(pleats + rng.normal(0, 0.1) * _clouds(rng, 4))
    return face + cover * (cloth - face)


def _shaded(face: Numbers, logarithm: Numbers) -> Numbers:
    """The exposure follows the light."""
    return face * np.exp(logarithm - logarithm.mean())


def _glasses(face: Numbers, rng: Generator) -> Numbers:
    across, up = _place(rng)
    width, height, squareness = rng.uniform([0.022, 0.013, 2], [0.03, 0.026, 5])
    sideways, upward = abs(abs(across) - 0.033) / width, abs(up + 0.003) / height
    outside = ((sideways**squareness + upward**squareness) ** (1 / squareness) - 1) * height
    tint = rng.uniform(0.3, 1) * (rng.random() < 0.3)
    face = face * (1 - tint * _step(-outside))
    return face + _step(rng.uniform(0, 0.003) - abs(outside)) * (rng.random() ** 3 - face)


def _mask(face: Numbers, rng: Generator) -> Numbers:
    """Or a scarf, which starts lower."""
    across, up = _place(rng)
    edge = rng.uniform(-0.045, -0.005) - rng.uniform(-0.05, 0.35) * abs(across)
    return _under_cloth(face, _step(edge - up) * _step(rng.uniform(0.05, 0.12) - abs(across)), rng)


def _cap(face: Numbers, rng: Generator) -> Numbers:
    across, up = _place(rng)
    above = up - rng.uniform(0.025, 0.06) + rng.uniform(0, 5) * across**2
    shadow = rng.uniform(0, 0.7) * _step(above + rng.uniform(0, 0.06), rng.uniform(0.003, 0.03))
    return _under_cloth(face * (1 - shadow), _step(above), rng)


def _hand(face: Numbers, rng: Generator) -> Numbers:
    """Or anything else in front of the face."""
    across, up = places()
    distance = np.hypot(across - rng.normal(0, 0.04), up - rng.normal(-0.03, 0.05))
    return _under_cloth(face, _step(rng.uniform(0.015, 0.05) - distance + 0.008 * _clouds(rng, 5)), rng)


def _lamp(face: Numbers, rng: Generator) -> Numbers:
    direction = unit([abs(rng.normal()), rng.normal(), rng.normal()])
    ambient = rng.uniform(0.1, 0.8)
    return _shaded(face, np.log(ambient + (1 - ambient) * np.maximum(normals() @ direction, 0)))


def lamp_overhead(face: Numbers, rng: Generator) -> Numbers:
    """It darkens the eyes' sockets and the chin, and at times casts the nose's shadow."""
    across, up = _place(rng)
    width, height = rng.uniform([0.016, 0.009], [0.032, 0.024])
    outside = (np.hypot((abs(across) - 0.032) / width, (up - rng.normal(0, 0.003)) / height) - 1) * height
    sockets = rng.uniform(0, 1.3) * _step(-outside, rng.uniform(0.008, 0.035))
    under_nose = rng.integers(2) * rng.random() * np.exp(-((across / 0.02) ** 2) - ((up + 0.054) / 0.01) ** 2)
    return _shaded(face, rng.uniform(0, 12) * up - sockets - under_nose)


def _uneven_light(face: Numbers, rng: Generator) -> Numbers:
    """A slope, the edge of a shadow, and dapples; each only at times."""
    across, up = _place(rng)
    slope = rng.normal(0, 5) * across + rng.normal(0, 7) * up
    edge = rng.normal(0, 0.7) * _step(slope + rng.normal(0, 0.2), rng.uniform(0.02, 0.6))
    dapples = rng.normal(0, 0.25) * _clouds(rng, 6)
    return _shaded(face, np.dstack([slope, edge, dapples]) @ (rng.random(3) < [0.7, 0.4, 0.3]))


def _camera(face: Numbers, rng: Generator) -> Numbers:
    exposure = rng.normal(0, 0.25) + (rng.random() < 0.2) * rng.uniform(-1.8, 0.9)
    face = np.clip(face * np.exp(exposure), 0, 1) ** rng.lognormal(0, 0.22)
    stray_light = (rng.random() < 0.3) * rng.uniform(0, 0.25)
    sigma = rng.uniform(0.1, 0.35) + (rng.random() < 0.3) * 1.5 * rng.random() ** 3
    noise = rng.normal(0, 0.003 + 0.04 * rng.random() ** 4, face.shape)
    return cv2.GaussianBlur(face, (0, 0), sigma) * (1 - stray_light) + stray_light + noise


PROBABILITIES = {
    _glasses: 0.15,
    _mask: 0.25,
    _cap: 0.12,
    _hand: 0.1,
    _lamp: 0.3,
    lamp_overhead: 0.25,
    _uneven_light: 0.35,
    _camera: 1,
}


def in_random_conditions(picture: Image, rng: Generator) -> Image:
    face = picture / 255
    for change, probability in PROBABILITIES.items():
        if rng.random() < probability:
            face = change(face, rng)
    return as_picture(face)


def as_picture(face: Numbers) -> Image:
    return np.clip(255 * face, 0, 255).astype(np.uint8)
