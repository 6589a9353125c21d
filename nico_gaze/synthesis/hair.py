"""Brows, lashes and head hair, as ribbons."""

import numpy as np
from scipy.spatial import cKDTree

from nico_gaze.geometry.arrays import Numbers, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.synthesis.lids import Lids
from nico_gaze.synthesis.meshes import Mesh, join, ribbons
from nico_gaze.synthesis.topology import Topology
from nico_gaze.synthesis.traits import Traits

FORWARD = np.array([1.0, 0.0, 0.0])


class Brows:
    def __init__(self, topology: Topology, normals: Vectors, person: Traits, rng: np.random.Generator) -> None:
        count = int(rng.uniform(500, 1500) * (1.3 if person.male else 1))
        along, side = rng.beta(1.2, 1.5, count), rng.choice([-1, 1], count)
        thickness = rng.uniform(0.0014, 0.003) * (1.2 if person.male else 1 - 0.7 * person.make_up)
        y = side * (rng.uniform(0.008, 0.014) + 0.043 * along)
        z = rng.uniform(0.010, 0.019) + rng.uniform(0.002, 0.007) * np.sin(2.7 * along)
        z += rng.normal(0, thickness, count) * (1 - 0.6 * along)
        forehead = np.flatnonzero(
            (topology.rest[:, 0] > -0.015) & (topology.rest[:, 2] > 0.008) & (normals[:, 0] > 0.1)
        )
        distances, nearest = cKDTree(topology.rest[forehead, 1:]).query(np.stack([y, z], 1), 4)
        self._anchors = forehead[nearest]
        self._weights = 1 / (distances + 1e-5) / (1 / (distances + 1e-5)).sum(1, keepdims=True)
        self._normals = normals[self._anchors[:, 0]]
        comb = np.stack([0 * along, side * (0.3 + along), 0.8 - 1.3 * along], 1) + rng.normal(0, 0.2, (count, 3))
        comb += self._normals * (0.25 - (comb * self._normals).sum(1, keepdims=True))
        self._hairs = comb * rng.uniform(0.004, 0.007)
        self._colour, self._width = person.hair_colour * rng.uniform(0.4, 1), rng.uniform(0.00014, 0.00028)

    def mesh(self, skin: Vectors) -> Mesh:
        roots = (skin[self._anchors] * self._weights[..., None]).sum(1)
        return ribbons(np.stack([roots, roots + self._hairs], 1), self._width, self._colour, self._normals)


class Lashes:
    """The lashes of both eyes. They turn with the lids, so they veil an eye that looks down."""

    def __init__(self, person: Traits, rng: np.random.Generator) -> None:
        upper, lower = int(rng.uniform(90, 280)), int(2 + 50 * rng.beta(1, 3))
        self._is_upper = np.arange(upper + lower) < upper
        self._along = 0.14 + 0.85 * rng.beta(1.3, 1.1, upper + lower)
        length = rng.uniform(0.0045, 0.0085) * (1 + 0.35 * person.make_up)
        self._lengths = length * np.where(self._is_upper, 1, 0.5) * rng.uniform(0.6, 1.1, upper + lower)
        self._lengths *= 0.45 + 0.55 * np.sin(rng.uniform(1.6, 2.7) * self._along)
        droop = rng.normal(-0.35 - 0.3 * person.ancestry[1], 0.17)
        curl = rng.uniform(0.1, 0.5) + 0.4 * person.make_up
        start = np.where(self._is_upper, droop, -0.15) + rng.normal(0, 0.14, upper + lower)
        self._bends = start[:, None] + np.where(self._is_upper, curl, -0.2)[:, None] * np.arange(3)
        self._splay = (self._along - 0.35) * rng.uniform(0.6, 1.8) + rng.normal(0, 0.16, upper + lower)
        self._colour = person.hair_colour * 0.35 * (1 - person.make_up)
        self._width = rng.uniform(0.00011, 0.00026) * (1 + 1.1 * person.make_up)

    def mesh(self, skin: Vectors, lids: Lids) -> Mesh:
        roots = np.zeros((len(self._along), 3))
        for chosen, lid in ((self._is_upper, lids.region.upper), (~self._is_upper, ~lids.region.upper)):
            line = skin[lids.region.ring[lid]]
            line = line[(lids.side * line[:, 1]).argsort()]
            outward = lids.side * line[:, 1]
            places = outward[0] + self._along[chosen] * (outward[-1] - outward[0])
            roots[chosen] = np.stack([np.interp(places, outward, axis) for axis in line.T], 1)
        elevation = np.arcsin(unit(roots - lids.centre)[:, 2:]) + self._bends
        splay = np.broadcast_to(lids.side * self._splay[:, None], elevation.shape)
        steps = unit(np.stack([np.cos(elevation), splay, np.sin(elevation)], -1)) * self._lengths[:, None, None] / 3
        paths = roots[:, None] + np.concatenate([0 * steps[:, :1], steps.cumsum(1)], 1)
        return ribbons(paths, self._width, self._colour, np.array([0.6, 0, 0.8]))


def head_hair(
    skin: Vectors, normals: Vectors, scalp: Numbers, person: Traits, count: int, rng: np.random.Generator
) -> Mesh:
    """Hair combed along the scalp, and for some people a fringe that reaches the eyes."""
    chosen = rng.choice(np.flatnonzero(scalp > 0.6), count)
    up = normals[chosen]
    comb = np.array([-1, 0, -0.6]) + rng.normal(0, 0.25, (count, 3))
    comb = unit(comb - up * (comb * up).sum(1, keepdims=True))
    roots = skin[chosen] + np.cross(up, rng.normal(0, 0.005, (count, 3)))
    length, lift = rng.uniform(0.015, 0.04), rng.uniform(0.003, 0.011, (count, 1))
    paths = np.stack([roots, roots + comb * length / 2 + up * lift, roots + comb * length + up * lift / 2], 1)
    parts = [ribbons(paths, 0.1 / np.sqrt(count), person.hair_colour * rng.lognormal(0, 0.3, (count, 1)), up)]
    if rng.random() < 0.16:
        strands = int(rng.uniform(40, 500))
        y = np.clip(rng.normal(rng.normal(0, 0.03), 0.03, (strands, 1)), -0.06, 0.06)
        fall = np.linspace(0, 1, 5)
        z = 0.07 - fall * (0.07 - rng.normal(rng.uniform(0.008, 0.025), 0.007, (strands, 1)))
        y = y + fall**2 * rng.normal(rng.normal(0, 0.008), 0.003, (strands, 1))
        x = 0.032 - 7 * y**2 - 0.018 * (1 - fall) ** 3 + rng.uniform(0, 0.004, (strands, 1))
        parts.append(ribbons(np.stack([x, y, z], -1), 0.0006, person.hair_colour, FORWARD))
    return join(parts)
