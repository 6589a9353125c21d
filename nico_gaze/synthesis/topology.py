"""What all rendered people share: the subdivided mesh, and where its lids and neck are."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from nico_gaze.geometry.arrays import Numbers, Pixels, Vectors
from nico_gaze.synthesis import makehuman
from nico_gaze.synthesis.meshes import catmull_clark, edge_loop, edges_of, smoothstep

LASH_LINE_EDGE = (6785, 6784)  # base-mesh vertices on the left upper lid's outer edge
LID_REACH = 0.024  # skin further than this from the lash line never moves with the lids
SIDES = (-1, 1)  # the sign of y: the person's right eye, which a camera sees on the left, comes first


@dataclass(frozen=True)
class LidRegion:
    ring: Numbers  # vertices of the lash line, in order
    upper: Numbers  # which of them belong to the upper lid
    vertices: Vectors  # all the skin that the lids can move
    distance: Numbers  # along the skin from the lash line; negative inside the eye
    follows: Numbers  # (vertices, ring) weights: which part of the lash line each vertex moves with

    @cached_property
    def upperness(self) -> Numbers:
        return self.follows @ self.upper


def eye_centres(base_vertices: Vectors) -> Pixels:
    return np.array([base_vertices[makehuman.vertex_group(f"helper-{side}-eye")].mean(0) for side in "rl"])


class Topology:
    """The mesh down to `lowest` metres from the eyes. Less of it renders faster."""

    def __init__(self, lowest: float) -> None:
        base, quads, uvs = makehuman.base_mesh()
        base = base - eye_centres(base).mean(0)
        quads = quads[base[quads, 2].min(1) > lowest]
        matrix, fine_quads = catmull_clark(quads, len(base))
        used, renumbered = np.unique(fine_quads, return_inverse=True)
        self.subdivide = matrix[used]
        self.quads = renumbered.reshape(-1, 4)
        self.rest = self.subdivide @ base
        x, _, z = self.rest.T
        self.shirt = smoothstep(z + 0.45 * (x + 0.1), -0.140, -0.143) * smoothstep(z, -0.135, -0.138)
        uvs = self.subdivide @ uvs
        self.masks = {name: makehuman.region_mask(name, uvs) for name in ("lips", "ears")}

        ring = edge_loop(quads, *LASH_LINE_EDGE)
        edges = edges_of(quads)[0]
        left_ring = np.searchsorted(
            used,
            [
                vertex
                for pair in zip(ring, np.roll(ring, -1), strict=True)
                for vertex in (pair[0], len(base) + np.flatnonzero((edges == sorted(pair)).all(1))[0])
            ],
        )
        mirrored = self.rest[left_ring, None] * [1, -1, 1]
        right_ring = np.linalg.norm(self.rest - mirrored, axis=-1).argmin(1)
        self.lids = [self._lid_region(right_ring), self._lid_region(left_ring)]

        below_head = makehuman.bone_weights(
            "neck", "spine", "root", "pelvis", "breast", "clav", "shoul", "upper", "lower", "wrist", "meta", "finger"
        )
        neck = 0.7 * makehuman.bone_weights("neck03") + 0.35 * makehuman.bone_weights("neck02")
        self.head_weight = np.clip(self.subdivide @ (1 - below_head + neck), 0, 1)

    def drape(self, skin: Vectors) -> Vectors:
        """Round the torso out to an oval, so that the shirt hangs like cloth."""
        _, y, z = self.rest.T
        torso = smoothstep(z, -0.2, -0.31) * smoothstep(np.abs(y), 0.2, 0.15)
        if not torso.any():
            return skin
        middle = [skin[torso > 0.5, 0].min() + 0.11, 0]
        outward = skin[:, :2] - middle
        oval = middle + outward / np.linalg.norm(outward / [0.115, 0.165], axis=1, keepdims=True)
        return skin + np.pad(torso[:, None] * (oval - skin[:, :2]), ((0, 0), (0, 1)))

    def _lid_region(self, ring: Numbers) -> LidRegion:
        a, b = edges_of(self.quads)[0].T
        lengths = np.linalg.norm(self.rest[a] - self.rest[b], axis=1)
        graph = sparse.csr_matrix((lengths, (a, b)), (len(self.rest),) * 2)
        to_ring = csgraph.dijkstra(graph, directed=False, indices=ring, limit=2 * LID_REACH).T

        apart = ~np.isin(np.arange(len(self.rest)), ring)
        parts = csgraph.connected_components(graph[apart][:, apart], directed=False)[1]
        inside = np.zeros(len(self.rest), bool)
        inside[apart] = parts != np.bincount(parts).argmax()
        vertices = np.flatnonzero(to_ring.min(1) < LID_REACH)
        nearest = to_ring[vertices].min(1, keepdims=True)
        follows = np.exp((nearest - to_ring[vertices]) / (0.0001 + 0.15 * nearest))

        first, last = sorted([self.rest[ring, 1].argmin(), self.rest[ring, 1].argmax()])
        arc = (np.arange(len(ring)) >= first) & (np.arange(len(ring)) < last)
        upper = arc if self.rest[ring[arc], 2].mean() > self.rest[ring[~arc], 2].mean() else ~arc
        distance = np.where(inside[vertices], -1, 1) * nearest[:, 0]
        return LidRegion(ring, upper, vertices, distance, follows / follows.sum(1, keepdims=True))


@cache
def topology(lowest: float) -> Topology:
    return Topology(lowest)
