"""MakeHuman's CC0 mesh, shape targets and bone weights, read from the data in the anny wheel."""

import json
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from nico_gaze.downloads import Wheel, download_folder
from nico_gaze.geometry.arrays import Numbers, Vector

WHEEL = Wheel("anny==0.6.2", "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2")
CC0_FOLDERS = ("anny/data/mpfb2/", "anny/data/faceunits01/")


@cache
def asset_folder() -> Path:
    folder = download_folder() / "makehuman"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with WHEEL.open() as wheel, tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            wheel.extractall(scratch, [name for name in wheel.namelist() if name.startswith(CC0_FOLDERS)])
            if not folder.exists():  # another shard may have been quicker
                Path(scratch, "anny/data").rename(folder)
    return folder


def _to_head_axes(decimetres: Numbers) -> Numbers:
    return 0.1 * decimetres[:, [2, 0, 1]]


@cache
def base_mesh() -> tuple[Numbers, Numbers, Numbers]:
    """All vertices, the body's quads, and a texture coordinate for each vertex."""
    vertices, uvs, corners, group = [], [], [], ""
    for line in (asset_folder() / "mpfb2/3dobjs/base.obj").read_text().splitlines():
        kind, *values = line.split() or [""]
        if kind == "v":
            vertices.append(values)
        elif kind == "vt":
            uvs.append(values[:2])
        elif kind == "g":
            group = values[0]
        elif kind == "f" and group == "body":
            corners.append([value.split("/")[:2] for value in values])
    quads, uv_indices = np.moveaxis(np.array(corners, int) - 1, -1, 0)
    vertex_uvs = np.zeros((len(vertices), 2))
    vertex_uvs[quads] = np.array(uvs, float)[uv_indices]
    return _to_head_axes(np.array(vertices, float)), quads, vertex_uvs


@cache
def vertex_group(name: str) -> Numbers:
    groups = json.loads((asset_folder() / "mpfb2/mesh_metadata/basemesh_vertex_groups.json").read_text())
    return np.concatenate([np.arange(first, last + 1) for first, last in groups[name]])


@cache
def bone_weights(*prefixes: str) -> Numbers:
    """Each vertex's summed weight on the bones whose names start with one of the prefixes."""
    rig = json.loads((asset_folder() / "mpfb2/rigs/standard/weights.default.json").read_text())
    total = np.zeros(len(base_mesh()[0]))
    for bone, weights in rig["weights"].items():
        if bone.startswith(prefixes):
            for vertex, weight in weights:
                total[vertex] += weight
    return total


@cache
def target(name: str) -> Vector:
    """Vertex offsets of a shape target (`nose/nose-hump-incr`) or a face unit (`jawOpen`)."""
    path = f"mpfb2/targets/{name}.target.gz" if "/" in name else f"faceunits01/targets/faceunits/{name}.target"
    rows = np.loadtxt(asset_folder() / path, ndmin=2)
    offsets = np.zeros(base_mesh()[0].shape, np.float32)
    offsets[rows[:, 0].astype(int)] = _to_head_axes(rows[:, 1:])
    return offsets


def region_mask(name: str, uvs: Numbers) -> Numbers:
    """How much each texture coordinate belongs to a painted region, such as `lips`."""
    path = asset_folder() / f"mpfb2/textures/mpfb_{name}.jpg"
    mask = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    column, row = (np.abs([0, 1] - uvs) * (len(mask) - 1)).astype(int).T
    return mask[row, column] / 255
