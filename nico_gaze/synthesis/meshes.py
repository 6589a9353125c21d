"""Mesh building blocks: subdivision, edge loops, grids, tubes and ribbons."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nico_gaze.geometry.arrays import Numbers, Vector, Vectors
from nico_gaze.geometry.directions import unit


@dataclass(frozen=True)
class Mesh:
    vertices: Vectors
    quads: Numbers
    colours: Numbers  # linear RGB: one for each vertex, or one for all


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.quads + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([np.broadcast_to(mesh.colours, mesh.vertices.shape) for mesh in meshes]),
    )


def smoothstep(value: Numbers, zero: float | Numbers, one: float | Numbers) -> Numbers:
    fraction = np.clip((value - zero) / (one - zero), 0, 1)
    return fraction * fraction * (3 - 2 * fraction)


def edges_of(quads: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct edges, and each quad's four indices into them."""
    pairs = np.sort(np.stack([quads, np.roll(quads, -1, 1)], -1).reshape(-1, 2), 1)
    edges, indices = np.unique(pairs, axis=0, return_inverse=True)
    return edges, indices.reshape(-1, 4)


def _averaging(members: Numbers, columns: int) -> sparse.csr_matrix:
    rows = np.repeat(np.arange(len(members)), members.shape[1])
    weights = np.full(members.size, 1 / members.shape[1])
    return sparse.csr_matrix((weights, (rows, members.ravel())), (len(members), columns))


def _row_means(matrix: sparse.spmatrix) -> sparse.csr_matrix:
    return sparse.diags(1 / np.maximum(np.asarray(matrix.sum(1)).ravel(), 1e-9)) @ matrix


def catmull_clark(quads: Numbers, vertex_count: int) -> tuple[sparse.csr_matrix, Numbers]:
    """One subdivision as a matrix from old to new vertices, and the new quads.

    Old vertices keep their indices.
    """
    edges, quad_edges = edges_of(quads)
    centres, midpoints = _averaging(quads, vertex_count), _averaging(edges, vertex_count)
    edge_points = (midpoints + _row_means(_averaging(quad_edges, len(edges)).T) @ centres) / 2
    valence = np.maximum(np.bincount(edges.ravel(), minlength=vertex_count), 1)
    vertex_points = sparse.diags(1 / valence) @ (
        _row_means(centres.T) @ centres + 2 * _row_means(midpoints.T) @ midpoints + sparse.diags(valence - 3.0)
    )
    sides = vertex_count + quad_edges
    middles = np.broadcast_to(vertex_count + len(edges) + np.arange(len(quads))[:, None], quads.shape)
    new_quads = np.stack([quads, sides, middles, np.roll(sides, 1, 1)], -1).reshape(-1, 4)
    return sparse.vstack([vertex_points, edge_points, centres]).tocsr(), new_quads


def edge_loop(quads: Numbers, first: int, second: int) -> Numbers:
    """The closed loop that goes straight on through each vertex, starting along one edge."""
    loop = [first, second]
    while loop[-1] != first:
        around = quads[(quads == loop[-1]).any(1)]
        behind = (around == loop[-2]).any(1)
        ahead = np.intersect1d(*around[~behind])
        loop.append(int(ahead[ahead != loop[-1]][0]))
    return np.array(loop[:-1])


def vertex_normals(vertices: Vectors, quads: Numbers) -> Vectors:
    corners = vertices[quads]
    normals = np.full(vertices.shape, 1e-15)
    diagonal, other_diagonal = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    quad_normals = np.cross(diagonal, other_diagonal)
    np.add.at(normals, quads, quad_normals[:, None])
    return unit(normals)


def grids(points: Vectors, colours: Numbers, closed: bool = False) -> Mesh:
    """Quads over the last two index axes of `points`; `closed` joins the last column to the first."""
    index = np.arange(points.size // 3).reshape(points.shape[:-1])
    if closed:
        index = np.concatenate([index, index[..., :1]], -1)
    corners = [index[..., :-1, :-1], index[..., :-1, 1:], index[..., 1:, 1:], index[..., 1:, :-1]]
    return Mesh(
        points.reshape(-1, 3),
        np.stack(corners, -1).reshape(-1, 4),
        np.broadcast_to(colours, points.shape).reshape(-1, 3),
    )


def lathe(radii: Numbers, depths: Numbers, colours: Numbers, segments: int = 48) -> Mesh:
    """A surface of revolution about x, facing outward when the profile runs from front to back."""
    turn = -np.arange(segments) * 2 * np.pi / segments
    x, y, z = np.outer(depths, np.ones(segments)), np.outer(radii, np.cos(turn)), np.outer(radii, np.sin(turn))
    return grids(np.stack([x, y, z], -1), colours, closed=True)


def tube(path: Vectors, radius: float | Numbers, colour: Numbers) -> Mesh:
    along = unit(np.gradient(path, axis=0))
    side = unit(np.cross(along, [1, 0.02, 0.3]))
    turn = np.arange(6)[:, None] * np.pi / 3
    ring = side[:, None] * np.cos(turn) + np.cross(along, side)[:, None] * np.sin(turn)
    return grids(path[:, None] + np.reshape(radius, (-1, 1, 1)) * ring, colour, closed=True)


def ribbons(paths: Vectors, width: float, colours: Numbers, facing: Vector) -> Mesh:
    """Tapering hairs along `paths` (hairs, points, 3), with their flat side toward `facing`."""
    along: Vectors = paths[:, 1] - paths[:, 0]
    across: Vectors = np.cross(along, facing)
    side = unit(across + 1e-12)[:, None]
    half = side * np.linspace(0.5, 0.15, paths.shape[1])[:, None] * width
    return grids(np.stack([paths - half, paths + half], 2), np.reshape(colours, (-1, 1, 1, 3)))
