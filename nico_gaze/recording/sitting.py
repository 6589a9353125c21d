"""Reading a sitting's folder, also one whose recording broke off."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from natsort import natsorted
from pydantic import ValidationError

from nico_gaze.defaults import Camera, as_name
from nico_gaze.errors import GazeError
from nico_gaze.labs import LEFT, RIGHT, WORKSPACE, LabFiles
from nico_gaze.recording import layout
from nico_gaze.recording.layout import Check, Header, Line, Note, SetupChange, TrialMark
from nico_gaze.yaml_files import first_problem

LineT = TypeVar("LineT", bound=Line)

TAIL = 8192  # bytes of the results that are first searched for their last line


@dataclass(frozen=True)
class MarkedTrial:
    name: str
    participant: str  # empty if nobody was locked
    target: str  # it may be empty
    labels: dict[str, str]
    start: float  # it is negative for a trial that began before the first frame
    end: float | None  # None if it was never ended, and no other trial follows
    is_finished: bool  # false if the behaviour failed in it, or never ended it


@dataclass(frozen=True)
class Sitting:
    folder: Path
    started: datetime
    has_ended: bool  # false if its recording broke off, or still goes on
    trials: list[MarkedTrial]
    setups: list[SetupChange]
    checks: list[Check]
    notes: list[Note] = field(default_factory=list)

    @property
    def codes(self) -> set[str]:
        """Of all who were locked in it."""
        codes = {trial.participant for trial in self.trials} | {check.participant for check in self.checks}
        codes |= {setup.participant for setup in self.setups}
        return set(map(as_name, codes)) - {""}

    @property
    def had_hands(self) -> bool:
        return any(setup.made_with.get("settings", {}).get("hands") for setup in self.setups)

    @property
    def results(self) -> Path:
        """If it has not ended, the last line may be cut off, or the file may be missing."""
        return self.folder / layout.RESULTS

    @property
    def videos(self) -> dict[Camera, Path]:
        return {camera: path for camera in Camera if (path := self.folder / layout.video_name(camera)).exists()}

    def read_last_time(self) -> float | None:
        """Of its last frame, if it has any. Only the end of the results is read."""
        try:
            line = _last_whole_line(self.results) if self.results.exists() else b""
            if line:
                return float(json.loads(line)["time"])
        except OSError as error:
            raise GazeError(f"{self.results}: {error.strerror}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise GazeError(f"{self.results}: its last line is damaged") from error
        if self.has_ended and self.setups:
            raise GazeError(f"{self.results}: is missing or empty")
        return None

    def lab(self, setup: SetupChange) -> Path:
        return self.folder / setup.lab

    def files(self, setup: SetupChange) -> LabFiles:
        """It lacks the workspace or a lens if the pipeline did."""
        paths = (self.lab(setup) / name for name in (LEFT, RIGHT, WORKSPACE))
        return LabFiles(*(path if path.exists() else None for path in paths))

    def lab_to_read_anew(self) -> LabFiles:
        """Its first, to open a pipeline with."""
        if not self.videos or not self.setups:
            raise GazeError(f"{self.folder}: was recorded without video, so it cannot be read anew")
        return self.files(self.setups[0])


def _last_whole_line(path: Path) -> bytes:
    with path.open("rb") as file:
        size, length = file.seek(0, os.SEEK_END), TAIL
        while True:
            start = file.seek(max(size - length, 0))
            lines = file.read(size - start).split(b"\n")[1 if start else 0 : -1]
            if lines or not start:
                return lines[-1] if lines else b""
            length *= 4


def is_sitting(path: Path) -> bool:
    return os.path.isfile(path / layout.HEADER)


def find_sittings(folder: Path) -> list[Path]:
    """`folder` itself, or those at any depth in it."""
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if layout.HEADER in files:
            found.append(Path(parent))
            folders.clear()
    return natsorted(found, key=str)


def files_of(sitting: Path) -> dict[str, tuple[int, int]]:
    """Each file's size, and when it last changed. Empty for a folder that cannot be listed."""
    try:
        with os.scandir(sitting) as entries:
            states = {entry.name: entry.stat(follow_symlinks=False) for entry in entries}
    except OSError:
        return {}
    return {name: (state.st_size, state.st_mtime_ns) for name, state in states.items()}


def digest_of_sittings(folder: Path) -> str:
    """It changes when a sitting comes, goes or grows, but not when the whole folder is copied."""
    sizes = []
    for path in find_sittings(folder):
        own = sorted((name, size) for name, (size, _) in files_of(path).items() if name.endswith((".json", ".jsonl")))
        sizes.append((os.path.relpath(path, folder), own))
    return hashlib.sha256(repr(sizes).encode()).hexdigest()[:16]


def read_lines(path: Path, schema: type[LineT]) -> Iterator[LineT]:
    """A file is made with its first line, so a missing one is empty. A last line that was cut off is left out."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield schema.model_validate_json(line)
                except ValidationError as error:
                    if line.endswith("\n") and line.strip():
                        raise GazeError(f"{path}, line {number}: {first_problem(error)}") from error
    except FileNotFoundError:
        return
    except OSError as error:
        raise GazeError(f"{path}: {error.strerror}") from error


def _trials(marks: Iterable[TrialMark]) -> list[MarkedTrial]:
    trials: list[MarkedTrial] = []
    for mark in marks:
        going = trials.pop() if trials and trials[-1].end is None else None
        if going and mark.mark == "start":
            trials.append(replace(going, end=mark.time))
        elif going:
            # A lock that was set just before the trial's start shows only in a later frame.
            ended = replace(going, end=mark.time, participant=mark.participant)
            trials.append(replace(ended, labels=going.labels | mark.labels, is_finished=mark.mark == "end"))
        if mark.mark == "start":
            trials.append(MarkedTrial(mark.trial, mark.participant, mark.target, mark.labels, mark.time, None, False))
    return trials


def read_sitting(folder: Path | str) -> Sitting:
    folder = Path(folder).expanduser()
    header = next(read_lines(folder / layout.HEADER, Header), None)
    if header is None:
        raise GazeError(f"{folder}: is not a recorded sitting, because it has no whole {layout.HEADER}")
    return Sitting(
        folder,
        header.started,
        has_ended=(folder / layout.ENDED).exists(),
        trials=_trials(read_lines(folder / layout.TRIALS, TrialMark)),
        setups=list(read_lines(folder / layout.SETUPS, SetupChange)),
        checks=list(read_lines(folder / layout.CHECKS, Check)),
        notes=list(read_lines(folder / layout.NOTES, Note)),
    )
