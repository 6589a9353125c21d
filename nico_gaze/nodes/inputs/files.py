"""The files and topics that a node's parameters name."""

from collections.abc import Callable

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.lens import Lens
from nico_gaze.nodes.base import GazeNode
from nico_gaze.scene.workspace import Workspace, open_workspace


def image_topics_of(node: GazeNode) -> dict[Camera, str]:
    choice = node.values["camera"]
    return {camera: node.values[f"{camera}_topic"] for camera in Camera if choice in (camera, "stereo")}


def lenses_of(node: GazeNode) -> dict[Camera, Lens]:
    left, right = node.values["camera_file"], node.values["right_camera_file"]
    return read_lenses(None, right or left) if node.values["camera"] == Camera.RIGHT else read_lenses(left, right)


def workspace_of(node: GazeNode, path: str | None = None) -> Workspace | None:
    """`path` stands in for the parameter, which is about to change to it."""
    text = node.values["neck_degrees"]
    try:
        neck_degrees = [float(angle) for angle in text.strip("[] ").split(",")] if text else None
    except ValueError as error:
        raise GazeError(f"parameter neck_degrees: expected YAW,PITCH such as 0,20, not `{text}`") from error
    return open_workspace(node.values["workspace_file"] if path is None else path, neck_degrees)


def watch_workspace(node: GazeNode, change: Callable[[Workspace], None]) -> None:
    """Setting `workspace_file`, also to the same name, reads it again."""

    def on_change(path: str) -> None:
        workspace = workspace_of(node, path)
        if workspace is None:
            raise GazeError("workspace_file: name a file")
        change(workspace)

    node.watch("workspace_file", on_change)
