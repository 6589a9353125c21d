"""An eyeball with a recessed iris behind a refracting cornea. It looks along +x."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from nico_gaze.geometry.arrays import Numbers
from nico_gaze.synthesis.meshes import Mesh, lathe, smoothstep
from nico_gaze.synthesis.traits import Traits

CORNEA_RADIUS = 0.0079
BROWN_IRISES = np.array([[0.012, 0.008, 0.006], [0.028, 0.015, 0.008], [0.065, 0.032, 0.014]])
LIGHT_IRISES = np.array([[0.11, 0.16, 0.22], [0.2, 0.26, 0.3], [0.1, 0.12, 0.055], [0.14, 0.09, 0.035]])
SEGMENTS = 64


@dataclass(frozen=True)
class Eyeball:
    radius: float
    iris_depth: float
    sclera: Mesh
    iris: Mesh
    cornea: Mesh


def _streaks(rng: np.random.Generator, rings: int) -> Numbers:
    noise = gaussian_filter(rng.normal(size=(rings, SEGMENTS)), (2.5, 0.5), mode="wrap")
    return (noise / noise.std())[..., None]


def draw_eyeball(person: Traits, rng: np.random.Generator) -> Eyeball:
    radius, limbus = rng.uniform(0.0118, 0.013), rng.normal(0.00585, 0.00022)
    depth = float(np.sqrt(radius**2 - limbus**2))
    palette = LIGHT_IRISES if rng.random() < 0.7 * person.ancestry[2] else BROWN_IRISES
    colour = rng.choice(palette) * rng.lognormal(-0.25, 0.35)

    rings = np.linspace(1e-5, limbus, 18)
    across = rings[:, None, None]
    pupil = rng.uniform(0.0011, 0.0028)
    iris = (
        colour
        * np.exp(0.25 * _streaks(rng, len(rings)))
        * (1 - rng.uniform(0.3, 0.8) * smoothstep(across, 0.75 * limbus, limbus))
        * (0.02 + smoothstep(across, pupil, pupil + 0.0004))
    )

    edge = np.arcsin(limbus / radius)
    latitudes = edge + (2.3 - edge) * np.linspace(0, 1, 20) ** 2
    back = latitudes[:, None, None]
    white = (
        rng.uniform(0.2, 0.62)
        * (1 - 0.3 * person.darkness)
        * np.array([1, 0.93, 0.88]) ** (1 + person.darkness + max(person.age, 0))
    )
    veins = smoothstep(back, 0.6, 1.5) * np.clip(rng.uniform(0.3, 1.1) + 0.2 * _streaks(rng, len(latitudes)), 0, 1)
    sclera = (
        white * (1 - veins * [0.3, 0.6, 0.65]) * (0.2 + 0.8 * smoothstep(back, edge, edge + rng.uniform(0.02, 0.11)))
    )

    dome = depth + np.sqrt(CORNEA_RADIUS**2 - rings**2) - np.sqrt(CORNEA_RADIUS**2 - limbus**2)
    return Eyeball(
        radius,
        depth,
        lathe(radius * np.sin(latitudes), radius * np.cos(latitudes), sclera, SEGMENTS),
        lathe(rings, depth - 0.0006 * (rings < limbus), iris, SEGMENTS),
        lathe(rings, dome, np.ones(3), 32),
    )
