"""A lab: one folder that stands for the cameras' lenses and the workspace.

The launch files import this under ROS's own Python, so it may need nothing but the standard library.
"""

import os
from pathlib import Path
from typing import NamedTuple

from nico_gaze.errors import GazeError

LEFT, RIGHT, WORKSPACE = "left.yaml", "right.yaml", "workspace.yaml"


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
    lab = Path(os.path.expanduser(folder))
    if not lab.is_dir():
        fault = "is a file, but a lab is a folder" if lab.exists() else "no such folder"
        raise GazeError(f"{lab}: {fault}; `nico-gaze setup` makes a lab")
    needed = {LEFT: given.camera, WORKSPACE: given.workspace}
    if missing := [name for name, other in needed.items() if not other and not (lab / name).exists()]:
        raise GazeError(f"{lab}: this lab has no {' and no '.join(missing)}; `nico-gaze setup` makes a whole one")
    right = lab / RIGHT if os.path.lexists(lab / RIGHT) else None
    return LabFiles(given.camera or lab / LEFT, given.right_camera or right, given.workspace or lab / WORKSPACE)
