"""What `GazePipeline` and `GazeClient` share. It needs only the standard library."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from nico_gaze.errors import GazeError

LONGEST_NOTE = 2000  # characters


def as_note(text: str) -> str:
    """Without what neither a file nor a ROS message can hold: half of a surrogate pair, and the null character."""
    text = text.replace("\0", "").strip().encode(errors="replace").decode()
    if not text:
        raise GazeError("a note needs some text")
    if len(text) > LONGEST_NOTE:
        raise GazeError(f"a note has up to {LONGEST_NOTE} characters, and this one has {len(text)}; split it")
    return text


def _as_text(labels: Mapping[str, object]) -> dict[str, str]:
    return {str(name): "" if value is None else str(value) for name, value in labels.items()}


def _warn(trial: object, warning: str) -> None:
    if warning:
        warnings.warn(f"trial {trial}: {warning}", stacklevel=4)


class RecordingControls(ABC):
    @abstractmethod
    def start_recording(self, folder: Path | str, video: bool = False) -> Path:
        """Gives the sitting's own folder, which is new, in `folder`."""

    @abstractmethod
    def stop_recording(self) -> Path:
        """Gives the sitting's folder, once all of it is written."""

    @abstractmethod
    def _start_trial(self, name: str, target: str, labels: Mapping[str, str]) -> str:
        """Gives a warning, if there is one."""

    @abstractmethod
    def _end_trial(self, name: str, labels: Mapping[str, str], is_aborted: bool) -> str:
        """Gives a warning, if there is one."""

    @abstractmethod
    def _add_note(self, text: str) -> str:
        """Gives a warning, if there is one."""

    def add_note(self, text: str) -> None:
        """The recording keeps it with its time, the trial that is going on and the participant."""
        if warning := self._add_note(text):
            warnings.warn(f"note: {warning}", stacklevel=2)

    @contextmanager
    def recording(self, folder: Path | str, video: bool = False) -> Iterator[Path]:
        own = self.start_recording(folder, video)
        try:
            yield own
        finally:
            self.stop_recording()

    @contextmanager
    def trial(self, name: object, /, target: str | None = "", **labels: object) -> Iterator[dict[str, object]]:
        """Its start is the cue. Labels that are known only later, such as an answer, go into the dict that it gives."""
        _warn(name, self._start_trial(str(name), str(target or ""), _as_text(labels)))
        later: dict[str, object] = {}
        try:
            yield later
        except BaseException:
            with suppress(Exception):  # the first failure says more, and a trial without an end is unfinished too
                self._end_trial(str(name), _as_text(later), is_aborted=True)
            raise
        _warn(name, self._end_trial(str(name), _as_text(later), is_aborted=False))
