"""A study's table: who took part, where their recordings are, and when each trial was."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from nico_gaze.errors import GazeError
from nico_gaze.media.csv_files import read_table, with_decimal_point

NEEDED = ("participant", "recording", "target")
TIMES = ("trial", "start_s", "length_s")  # which markers can stand in for
FILES = ("recording", "right", "workspace", "profile", "joints", "labels")


@dataclass(frozen=True)
class Recording:
    """All that decides one run of the pipeline."""

    recording: Path
    right: Path | None = None
    workspace: Path | None = None
    profile: Path | None = None
    joints: Path | None = None


@dataclass(frozen=True)
class Trial:
    row: int  # counted from 1, below the header
    participant: str
    recording: Recording
    recording_name: str  # as the table gives it
    name: str
    target: str
    start: float | None  # None is left to the markers
    length: float | None
    labels: Path | None
    more: Mapping[str, str]  # the user's own columns


def _seconds(cell: str, column: str) -> float | None:
    try:
        seconds = float(with_decimal_point(cell)) if cell else None
    except ValueError:
        seconds = math.nan
    if seconds is not None and not (0 <= seconds < 1e6 and (seconds or column == "start_s")):
        raise GazeError(f"{column} is `{cell}`; give plain seconds{', from the first frame' * (column == 'start_s')}")
    return seconds


def _file(cell: str, folder: Path) -> Path | None:
    if not cell:
        return None
    if "\0" in cell:
        raise GazeError(f"{cell!r} is no file name")
    return (folder / os.path.expanduser(PureWindowsPath(cell).as_posix())).resolve()


def _trial(number: int, row: Mapping[str, str], folder: Path, has_markers: bool) -> Trial:
    cells = dict.fromkeys((*NEEDED, *TIMES, *FILES), "")
    more = {name: cell for name, cell in row.items() if name.lower() not in cells}
    cells |= {name.lower(): cell for name, cell in row.items()}
    needed = NEEDED[:2] if has_markers and not cells["start_s"] else (*NEEDED, *TIMES)
    if empty := [name for name in needed if not cells[name]]:
        raise GazeError(f"has no `{empty[0]}`")
    files = {name: _file(cells[name], folder) for name in FILES}
    labels = files.pop("labels")
    start, length = (_seconds(cells[name], name) for name in TIMES[1:])
    recording = Recording(**files)  # type: ignore[arg-type]
    return Trial(
        number,
        cells["participant"],
        recording,
        cells["recording"],
        cells["trial"],
        cells["target"],
        start,
        length,
        labels,
        more,
    )


def read_trials(path: Path, has_markers: bool) -> tuple[list[Trial], list[str]]:
    """The trials that can be read, and what is wrong with the others."""
    trials, complaints = [], []
    for number, row in enumerate(read_table(path, "participant"), 1):
        try:
            trials.append(_trial(number, row, path.parent, has_markers))
        except GazeError as error:
            complaints.append(f"row {number}: {error}")
    owners: dict[Recording, Trial] = {}
    for trial in trials:
        first = owners.setdefault(trial.recording, trial)
        if first.participant != trial.participant:
            complaints.append(f"row {trial.row}: its recording is that of `{first.participant}` in row {first.row}")
    repeats = Counter((trial.recording, trial.name, trial.target, trial.start) for trial in trials)
    complaints += [
        f"row {trial.row}: the same trial is in another row"
        for trial in trials
        if repeats[trial.recording, trial.name, trial.target, trial.start] > 1
    ]
    return trials, complaints


def with_markers(trial: Trial, markers: Sequence[tuple[float, str]]) -> list[Trial]:
    """A marker starts the trial of its text, and the next one ends it. A row without a trial stands for all."""
    ends = [time for time, _ in markers[1:]] + [math.inf]
    found = [
        replace(trial, name=text, target=trial.target or text, start=time, length=trial.length or end - time)
        for (time, text), end in zip(markers, ends, strict=False)
        if text and trial.name in ("", text)
    ]
    if not found:
        raise GazeError(f"its bag has no marker{f' `{trial.name}`' if trial.name else 's'}")
    return found
