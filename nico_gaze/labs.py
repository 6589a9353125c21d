"""A lab: one folder that stands for the cameras' lenses and the workspace.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

import os
from pathlib import Path
from typing import NamedTuple

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError

LEFT, RIGHT, WORKSPACE = "left.yaml", "right.yaml", "workspace.yaml"
LENS_FILES = {Camera.LEFT: LEFT, Camera.RIGHT: RIGHT}
SITTING_HEADER = "sitting.json"


class LabFiles(NamedTuple):
    camera: Path | None
    right_camera: Path | None
    workspace: Path | None


def lab_files(
    folder: Path | str | None,
    camera: Path | str | None = None,
    right_camera: Path | str | None = None,
    workspace: Path | str | None = None,
) -> LabFiles:
    """The files to read. One that is given replaces the lab's, and without a folder there are only those."""
    given = LabFiles(*(Path(path) if path else None for path in (camera, right_camera, workspace)))
    if not folder:
        return given
    needed = {LEFT: given.camera, WORKSPACE: given.workspace}
    lab = _holding(folder, *(name for name, other in needed.items() if not other))
    right = lab / RIGHT if os.path.lexists(lab / RIGHT) else None
    return LabFiles(given.camera or lab / LEFT, given.right_camera or right, given.workspace or lab / WORKSPACE)


def workspace_file(folder: Path | str | None, given: Path | str | None = None) -> Path | None:
    """The same for what needs no lens."""
    if given or not folder:
        return Path(given) if given else None
    return _holding(folder, WORKSPACE) / WORKSPACE


def lens_file(folder: Path | str, camera: str) -> Path:
    """For a camera that is in use, so that a lab without it is an error."""
    name = RIGHT if camera == Camera.RIGHT else LEFT
    return _holding(folder, name) / name


def is_own_workspace(folder: Path | None, path: Path) -> bool:
    return folder is not None and os.path.realpath(path) == os.path.realpath(folder / WORKSPACE)


def absolute(path: Path | str | None) -> Path | None:
    return Path(path).expanduser().absolute() if path else None


def is_lab(folder: Path) -> bool:
    """Whether it is meant as one, whole or not."""
    return any(os.path.exists(folder / name) for name in (LEFT, RIGHT, WORKSPACE))


def is_in_sitting(path: Path) -> bool:
    """A recorded sitting holds the labs that it was made with, and those stay as they are."""
    return any(os.path.isfile(parent / SITTING_HEADER) for parent in path.resolve().parents)


def is_to_be_made(folder: Path | str) -> bool:
    """Whether it holds no part of a lab yet, so that the console may set one up in it."""
    lab = Path(os.path.expanduser(folder))
    return not os.path.isfile(lab) and not is_lab(lab)


def _holding(folder: Path | str, *names: str) -> Path:
    lab = Path(os.path.expanduser(folder))
    if not os.path.isdir(lab):
        fault = "is a file, but a lab is a folder" if os.path.exists(lab) else "no such folder"
        raise GazeError(f"{lab}: {fault}; `nico-gaze setup` makes a lab")
    if missing := [name for name in names if not (lab / name).exists()]:
        fix = "`nico-gaze setup` with --right makes it" if RIGHT in missing else "`nico-gaze setup` makes a whole one"
        raise GazeError(f"{lab}: this lab has no {' and no '.join(missing)}; {fix}")
    return lab
