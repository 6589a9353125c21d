"""Whoever runs with a lab, and changing the files of that lab meanwhile."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.labs import is_in_sitting

CHANGING = threading.Lock()  # held from reading a lab's files until their successors are in use


class PartlyChanged(GazeError):
    """One of a holder's processes refused a change after others had read the new files."""


class LabHolder(Protocol):
    """A `GazePipeline`, or a node's `NodeLab`. A change returns once it is in use."""

    @property
    def lab(self) -> Path | None:
        """The folder in use, if one was given."""

    @property
    def workspace_file(self) -> Path | None: ...

    @property
    def neck_degrees(self) -> Sequence[float] | None: ...

    def change_workspace(self, path: Path) -> None: ...

    def change_lab(self, folder: Path) -> None:
        """Its lenses and its workspace, also in place of single files that were given."""


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _restore(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif content != _content(path):
        with replacing(path) as scratch:
            scratch.write_bytes(content)


@contextmanager
def undone_on_failure(paths: Sequence[Path], holder: LabHolder) -> Iterator[None]:
    """If the block fails, these files and their holder are as they were before it."""
    if any(map(is_in_sitting, paths)):
        raise GazeError("this lab is part of a recorded sitting, which stays as it is; start with a copy of it")
    try:
        earlier = {path: _content(path) for path in paths}
        try:
            yield
        except Exception as error:
            for path, content in earlier.items():
                _restore(path, content)
            if isinstance(error, PartlyChanged) and holder.workspace_file:
                with suppress(GazeError):
                    holder.change_workspace(holder.workspace_file)
            raise
    except OSError as error:
        raise GazeError(f"{paths[0].parent}: the change cannot be saved there: {error.strerror}") from error
