"""The files and topics that a node's parameters name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.lens import Lens
from nico_gaze.labs import LEFT, lens_file, workspace_file
from nico_gaze.nodes.base import GazeNode
from nico_gaze.scene.workspace import Workspace, open_workspace

Values = Mapping[str, Any]  # of a node's parameters


def image_topics_of(node: GazeNode) -> dict[Camera, str]:
    return {camera: node.values[f"{camera}_topic"] for camera in _cameras(node.values)}


def lenses_of(node: GazeNode) -> dict[Camera, Lens]:
    return _lenses(node.values)


def workspace_of(node: GazeNode) -> Workspace | None:
    return _workspace(node.values)


def watch_workspace(node: GazeNode, change: Callable[[Workspace], None]) -> None:
    """Setting `workspace_file` or `lab`, also to the same name, reads the workspace again."""
    in_use = _unnamed(lenses_of(node))

    def on_change(parameter: str, path: str) -> None:
        values = node.values | {parameter: path}
        workspace = _workspace(values)
        if workspace is None:
            raise GazeError(f"{parameter}: name a {'folder' if parameter == 'lab' else 'file'}")
        # A lab's poses were fitted together with its lenses, and are wrong with others.
        if (parameter == "lab" or not values["workspace_file"]) and _unnamed(_lenses(values)) != in_use:
            raise GazeError(f"{parameter}: that changes the lenses, which are read once; start the node again")
        change(workspace)

    for parameter in ("workspace_file", "lab"):
        node.watch(parameter, partial(on_change, parameter))


def _cameras(values: Values) -> list[Camera]:
    return [camera for camera in Camera if values["camera"] in (camera, "stereo")]


def _lenses(values: Values) -> dict[Camera, Lens]:
    """Of a lab, only the lenses of the chosen cameras are read."""
    left, right = values["camera_file"], values["right_camera_file"]
    paths = {Camera.LEFT: left, Camera.RIGHT: right}
    if values["camera"] == Camera.RIGHT:
        paths = {Camera.LEFT: None, Camera.RIGHT: right or left}
    if values["lab"]:
        paths |= {camera: lens_file(values["lab"], camera) for camera in _cameras(values) if not paths[camera]}
    return read_lenses(paths[Camera.LEFT], paths[Camera.RIGHT])


def _unnamed(lenses: Mapping[Camera, Lens]) -> dict[Camera, Lens]:
    """So that the same lens in another file compares equal."""
    return {camera: replace(lens, source="") for camera, lens in lenses.items()}


def _workspace(values: Values) -> Workspace | None:
    text = values["neck_degrees"]
    try:
        neck_degrees = [float(angle) for angle in text.strip("[] ").split(",")] if text else None
    except ValueError as error:
        raise GazeError(f"parameter neck_degrees: expected YAW,PITCH such as 0,20, not `{text}`") from error
    lens = Path(values["lab"], LEFT) if values["lab"] else values["camera_file"]
    return open_workspace(workspace_file(values["lab"], values["workspace_file"]), neck_degrees, lens)
