"""The files and topics that a node's parameters name."""

from collections.abc import Callable, Mapping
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
FILES = ("lab", "workspace_file", "camera_file", "right_camera_file")


def image_topics_of(node: GazeNode) -> dict[Camera, str]:
    return {camera: node.values[f"{camera}_topic"] for camera in _cameras(node.values)}


def lenses_of(node: GazeNode) -> dict[Camera, Lens]:
    return _lenses(node.values)


def workspace_of(node: GazeNode) -> Workspace | None:
    return _workspace(node.values)


def watch_lab(node: GazeNode, change: Callable[[Workspace, Mapping[Camera, Lens] | None], None]) -> None:
    """Setting one of `FILES`, also to the same name, reads the files again."""

    def on_change(changes: Values) -> None:
        values = {**node.values, **changes}
        workspace = _workspace(values)
        if workspace is None:
            raise GazeError("there would be no workspace; name a folder in `lab`, or a file in `workspace_file`")
        # A lab's poses were fitted together with its lenses, and are wrong with others.
        keeps_lenses = changes.keys() == {"workspace_file"} and values["workspace_file"]
        change(workspace, None if keeps_lenses else _lenses(values))

    node.watch_together(FILES, on_change)


def neck_degrees_of(values: Values) -> list[float] | None:
    text = values["neck_degrees"]
    try:
        return [float(angle) for angle in text.strip("[] ").split(",")] if text else None
    except ValueError as error:
        raise GazeError(f"parameter neck_degrees: expected YAW,PITCH such as 0,20, not `{text}`") from error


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


def _workspace(values: Values) -> Workspace | None:
    lens = Path(values["lab"], LEFT) if values["lab"] else values["camera_file"]
    return open_workspace(workspace_file(values["lab"], values["workspace_file"]), neck_degrees_of(values), lens)
