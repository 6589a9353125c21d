"""Skin colour: broad regions on the vertices, and pores, freckles and lines in a texture."""

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.synthesis.lids import LidStyle
from nico_gaze.synthesis.meshes import smoothstep
from nico_gaze.synthesis.topology import Topology
from nico_gaze.synthesis.traits import Traits

TEXTURE_SPAN = 0.2  # metres of face, seen from the front, that the texture covers
TEXTURE_SIZE = 400


def texture_coordinates(topology: Topology) -> Numbers:
    return topology.rest[:, 1:] / TEXTURE_SPAN + 0.5


def scalp_mask(topology: Topology, hairline: float) -> Numbers:
    x, _, z = topology.rest.T
    edge = np.interp(x, [-0.13, -0.075, -0.04, -0.005], [-0.055, 0.012, 0.022, hairline])
    return smoothstep(z, edge, edge + 0.008) * (1 - topology.masks["ears"])


def tint(colours: Numbers, amount: Numbers, tint: Numbers | list[float] | float) -> Numbers:
    return colours * (1 + np.clip(amount, 0, 1)[:, None] * (np.asarray(tint) - 1))


def paint_skin(
    topology: Topology, person: Traits, style: LidStyle, scalp: Numbers, rng: np.random.Generator
) -> Numbers:
    folded = np.abs(topology.rest * [0, 1, 0]) + topology.rest * [1, 0, 1]

    def blob(centre: list[float], size: list[float]) -> Numbers:
        return np.exp(-(((folded - centre) / size) ** 2).sum(1))

    colours = np.tile(person.skin_colour, (len(folded), 1))
    colours = tint(colours, topology.masks["lips"], np.array([0.85, 0.55, 0.58]) ** (1 + person.make_up))
    colours = tint(colours, topology.masks["ears"], [1, 0.85, 0.85])
    colours = tint(colours, rng.random() * blob([0.015, 0.042, -0.032], [0.03, 0.022, 0.022]), [1, 0.75, 0.75])
    colours = tint(colours, rng.random() * blob([0.012, 0.027, -0.002], [0.03, 0.021, 0.014]), [0.55, 0.47, 0.48])
    colours = tint(colours, rng.random() * blob([0.012, 0.021, -0.010], [0.03, 0.011, 0.005]), [0.62, 0.56, 0.6])
    if person.male and person.age > 0:
        beard = blob([0.01, 0, -0.095], [0.07, 0.07, 0.04]) * (1 - topology.masks["lips"])
        colours = tint(colours, 1.5 * beard, 1 - 0.8 * rng.beta(0.7, 1.5))

    shadow = rng.uniform(0.25, 1.2) * rng.lognormal(0, 0.15, 3)
    liner_width = rng.uniform(0.0008, 0.0017) + 0.0018 * person.make_up * rng.random()
    liner = min(1, rng.uniform(0.6, 1.1) + person.make_up)
    lower_liner = rng.uniform(0, 0.5) + person.make_up * rng.uniform(0, 0.6)
    waterline = np.array([0.55, 0.27, 0.24]) * rng.uniform(0.35, 1.1) * (1 - 0.6 * person.darkness)
    lower_crease, lower_crease_depth = rng.uniform(0.003, 0.007), rng.uniform(0, 0.35)
    smoke_width, smoke = rng.uniform(0.002, 0.006), rng.beta(1, 3) + 0.6 * person.make_up * rng.random()
    for lid in topology.lids:
        distance, upper = lid.distance, lid.upperness
        local = tint(colours[lid.vertices], person.make_up * upper * smoothstep(distance, 0.012, 0.004), shadow)
        local = tint(local, smoke * (0.3 + 0.7 * upper) * np.exp(-((distance / smoke_width) ** 2)), 0.25)
        crease = np.exp(-(((distance - style.crease_height) / 0.0006) ** 2))
        local = tint(local, crease * upper * style.crease_depth, [0.55, 0.45, 0.42])
        local = tint(local, np.exp(-(((distance - lower_crease) / 0.0008) ** 2)) * (1 - upper), 1 - lower_crease_depth)
        local += smoothstep(distance, -0.0002, -0.0012)[:, None] * (waterline - local)
        off_nose = smoothstep(np.abs(topology.rest[lid.vertices, 1]), 0.018, 0.024)
        lash_line = np.exp(-((distance / np.where(distance > 0, liner_width, 0.0004 + 0.001 * upper)) ** 2))
        colours[lid.vertices] = tint(local, lash_line * off_nose * (upper * liner + (1 - upper) * lower_liner), 0.06)

    # A line drawn out past the outer corner, by eyeliner or by the lid's own shadow.
    outward = folded[:, 1] - 0.04
    reach, height = rng.uniform(0.006, 0.014), rng.uniform(0.001, 0.0042) + rng.normal(0.05, 0.2) * outward
    wing = np.exp(-(((folded[:, 2] - height) / rng.uniform(0.001, 0.002)) ** 2)) * (folded[:, 0] > -0.02)
    wing *= smoothstep(outward, -0.006, -0.001) * smoothstep(outward, reach, reach / 3)
    colours = tint(colours, wing * (rng.uniform(0.5, 1.2) if person.make_up else rng.beta(1, 3)), 0.08)

    colours += scalp[:, None] * (person.hair_colour - colours)
    return colours + topology.shirt[:, None] * (rng.uniform(0.02, 0.2, 3) - colours)


def paint_detail(person: Traits, rng: np.random.Generator) -> Image:
    """A grey multiplier of the skin's colour. Row 0 is the bottom."""
    size, pixels_a_metre = TEXTURE_SIZE, TEXTURE_SIZE / TEXTURE_SPAN
    detail = np.zeros((size, size), np.float32)
    for cells in (12, 40, 130, size):
        noise = rng.normal(0, rng.uniform(0.015, 0.075), (cells, cells)).astype(np.float32)
        detail += cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC)

    marks = np.zeros((size, size), np.uint8)
    for x, y in rng.integers(0, size, (int(900 * rng.beta(0.3, 2)), 2)).tolist():
        cv2.circle(marks, (x, y), int(rng.integers(0, 3)), [int(rng.integers(20, 110))], -1, cv2.LINE_AA)
    for side in (-1, 1):
        for _ in range(int(3 + 22 * max(person.age, 0))):
            if rng.random() < 0.6:  # an arc under or over the eye
                turn = rng.choice([-1, -1, 1]) * (rng.uniform(0.3, 1.6) + np.linspace(0, rng.uniform(0.5, 1.3), 8))
                line = np.stack([0.031 + 0.019 * np.cos(turn), rng.uniform(0.008, 0.017) * np.sin(turn)], 1)
            else:  # a crow's foot
                slope, along = rng.normal(-0.1, 0.5), np.linspace(0.002, rng.uniform(0.006, 0.014), 8)
                line = np.stack([0.045 + along, slope * (along + 0.004)], 1)
            pixels = (line * [side, 1] * pixels_a_metre + size / 2 + rng.normal(0, 0.3, line.shape)).astype(np.int32)
            cv2.polylines(marks, [pixels], False, [int(rng.integers(20, 100))], 1, cv2.LINE_AA)
    return np.exp(detail - cv2.GaussianBlur(marks, (0, 0), 0.7) / 255)
