"""A study's trials from those that were marked in its sittings: all in a folder, or those that a table's rows name."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nico_gaze.analysis.columns import key_of
from nico_gaze.analysis.notes import note_rows
from nico_gaze.analysis.rows import Row
from nico_gaze.analysis.trial_table import BLANKS, Recording, Trial
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.recording.sitting import MarkedTrial, Sitting, find_sittings, read_sitting

PARTICIPANT = "participant"
WHOLE = MarkedTrial("all", "", "", {}, 0.0, None, is_finished=True)


@dataclass
class Folder:
    """What a folder of sittings holds."""

    trials: list[Trial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)  # why, for each sitting whose trials cannot be read
    sitting_notes: list[Row] = field(default_factory=list)  # also of sittings that are left out for having no trial


def _labelled(marked: MarkedTrial) -> str:
    return next((as_name(value) for name, value in marked.labels.items() if key_of(name) == PARTICIPANT), "")


def _only(names: set[str]) -> str:
    return min(names) if len(names) == 1 else ""


def _trials_of(sitting: Sitting, name: str, marks: Sequence[MarkedTrial]) -> Iterator[Trial]:
    """`participant` is empty where the sitting does not say who it is."""
    codes, labelled = sitting.codes, set(map(_labelled, marks)) - {""}
    for marked in marks:
        code, label = as_name(marked.participant) or _only(codes), _labelled(marked)
        if codes:
            participant = code = code or _only({label} & codes)
        else:
            participant = label or _only(labelled)
        yield Trial(
            row=0,
            participant=participant,
            recording=Recording(sitting.folder.resolve()),
            recording_name=name,
            name=as_name(marked.name),
            target=as_name(marked.target),
            start=marked.start,
            length=math.inf if marked.end is None else marked.end - marked.start,
            more={
                name: as_name(value)
                for name, value in marked.labels.items()
                if (key_of(name), as_name(value)) != (PARTICIPANT, participant)
            },
            is_finished=marked.is_finished,
            recorded_code=code,
            is_unassigned=not participant and bool(codes or labelled),
        )


def identity(sitting: Sitting) -> object:
    """The same for a sitting and its copy, also one that was made while it was recorded."""
    return sitting.started, tuple(trial.start for trial in sitting.trials[:1])


def _fullness(sitting: Sitting) -> tuple[int, bool, int]:
    return len(sitting.trials), sitting.has_ended, sitting.results.stat().st_size if sitting.results.exists() else 0


def _name(sitting: Sitting, folder: Path) -> str:
    return as_name(folder.resolve().name if sitting.folder == folder else os.path.relpath(sitting.folder, folder))


def _distinct_sittings(folder: Path, found: Folder) -> Iterator[Sitting]:
    copies = defaultdict(list)
    for path in find_sittings(folder):
        try:
            sitting = read_sitting(path)
            copies[identity(sitting)].append(sitting)
        except GazeError as error:
            found.damaged.append(str(error))
    for alike in copies.values():
        fullest = max(sorted(alike, key=lambda sitting: len(str(sitting.folder))), key=_fullness)
        for copy in (sitting for sitting in alike if sitting is not fullest):
            found.notes.append(f"{_name(copy, folder)}: left out, as a copy of {_name(fullest, folder)}")
        yield fullest


def read_folder(folder: Path) -> Folder:
    found = Folder()
    sittings = list(_distinct_sittings(folder, found))
    if not sittings:
        none = f"{folder}: holds no recorded sitting; for other recordings, give a table of trials"
        raise GazeError("\n  ".join(found.damaged) or none)
    has_trials = any(sitting.trials for sitting in sittings)
    if not has_trials:
        found.notes.append("no trial was marked, so each sitting is one trial")
    for sitting in sittings:
        name = _name(sitting, folder)
        trials = list(_trials_of(sitting, name, sitting.trials if has_trials else [WHOLE]))
        if not trials:
            found.notes.append(f"{name}: left out, because no trial was marked in it")
        if any(not trial.participant and not trial.is_unassigned for trial in trials):
            found.notes.append(f"{name}: has no participant's code, so they are named after its folder")
        numbered = enumerate(trials, len(found.trials) + 1)
        trials = [replace(trial, row=row, participant=trial.participant or name) for row, trial in numbered]
        found.trials += trials
        found.sitting_notes += note_rows(name, sitting, trials)
    return found


def _meant_by(row: Trial, marked: Sequence[Trial], named: set[str]) -> list[Trial]:
    """`named` are the participants in the sitting's rows. A code that the sitting does not have corrects one."""
    found = [trial for trial in marked if row.name in ("", trial.name)]
    if not found:
        raise GazeError(f"its sitting has no marked trial{f' `{row.name}`' if row.name else 's'}")
    if not row.participant:
        return found
    theirs = [trial for trial in found if trial.participant == row.participant]
    unclaimed = [trial for trial in found if trial.participant not in named and not trial.is_unassigned]
    found = theirs or unclaimed or (found if row.name else [])
    if len({trial.participant for trial in found}) != 1:
        codes = ", ".join(sorted({trial.participant for trial in marked} - {""}))
        raise GazeError(f"`{row.participant}` has no trials of their own in its sitting, whose codes are {codes}")
    return found


def _without_blanks(row: Trial, marked: Sequence[Trial], notes: list[str]) -> Trial:
    """A word such as `NA` replaces nothing that was marked, unless it is a value that was marked too."""
    values = defaultdict(set)
    for trial in marked:
        for name, value in trial.more.items():
            values[key_of(name)].add(value)

    def told(column: str, cell: str, theirs: Collection[str]) -> str:
        if cell not in BLANKS or cell in theirs or not theirs:
            return cell
        notes.append(f"`{cell}` under `{column}` is taken for an empty cell, so what was marked stays")
        return ""

    return replace(
        row,
        participant=told(PARTICIPANT, row.participant, {trial.participant for trial in marked}),
        name=told("trial", row.name, {trial.name for trial in marked}),
        target=told("target", row.target, {trial.target for trial in marked}),
        more={name: told(name, cell, values[key_of(name)]) for name, cell in row.more.items()},
    )


def _as_told(marked: Trial, row: Trial) -> Trial:
    """What the row says comes before what was marked."""
    filled = {key_of(name) for name, cell in row.more.items() if cell}
    return replace(
        row,
        participant=row.participant or marked.participant or row.recording_name,
        name=marked.name,
        target=row.target or marked.target,
        start=marked.start,
        length=row.length or marked.length,
        more={name: cell for name, cell in marked.more.items() if key_of(name) not in filled}
        | {name: cell for name, cell in row.more.items() if cell or name not in marked.more},
        is_finished=marked.is_finished,
        recorded_code=marked.recorded_code,
        is_unassigned=marked.is_unassigned and not row.participant,
    )


def with_marked_trials(rows: Sequence[Trial], sitting: Sitting, notes: list[str]) -> list[Trial]:
    """The trials of a table's rows, all of this sitting. A row without a start stands for marked trials."""
    marked, codes = list(_trials_of(sitting, "", sitting.trials)), sitting.codes
    rows = [_without_blanks(row, marked, notes) if row.start is None else row for row in rows]
    named, trials = {row.participant for row in rows} - {""}, []
    for row in rows:
        if row.start is None:
            trials += [_as_told(trial, row) for trial in _meant_by(row, marked, named)]
        else:
            trials.append(replace(row, recorded_code=_only({row.participant} & codes) or _only(codes)))
    return trials
