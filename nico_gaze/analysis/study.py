"""From each recording's timeline to a study's tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nico_gaze.analysis import coding, measures
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.measures import Row
from nico_gaze.analysis.pictures import Pictures, draw
from nico_gaze.analysis.target_names import TargetNames
from nico_gaze.analysis.timeline import STATES, VALID, Timeline
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.errors import GazeError
from nico_gaze.media.csv_files import write_csv
from nico_gaze.scene.workspace import ROBOT, Workspace

LABELS_SLACK = 1.0  # seconds by which a coder's last label may pass the recording's end
QUALITY_COLUMNS = (
    *("participant", "recording", "duration_s", "frames", "valid_share"),
    *(f"{state}_share" for state in STATES[1:]),
    *("trials", "missing_trials", "people", "calibration", "kappa", "problems"),
)
FILES = ("measures.csv", "looks.csv", "transitions.csv", "quality.csv", "confusion.csv", "report.html")
CONFUSION_COLUMNS = ("participant", "recording", "coder", "nico_gaze", "seconds")


@dataclass
class Findings:
    """About one recording."""

    quality: Row
    measures: list[tuple[int, Row]]  # with each one's row in the table of trials
    looks: list[Row] = field(default_factory=list)
    transitions: list[Row] = field(default_factory=list)
    confusion: coding.Confusion = field(default_factory=Counter)
    pictures: Pictures | None = None  # None for a recording that could not be read


def _about(trials: Sequence[Trial], problems: Iterable[str]) -> Row:
    names = {"participant": trials[0].participant, "recording": trials[0].recording_name}
    return dict.fromkeys(QUALITY_COLUMNS) | names | {"trials": len(trials), "problems": " | ".join(problems)}


def of_broken(trials: Sequence[Trial], why: str) -> Findings:
    rows = [(trial.row, measures.measure(trial, None)) for trial in trials]
    return Findings(_about(trials, [why]) | {"missing_trials": len(trials)}, rows)


def of_timeline(
    trials: list[Trial],
    timeline: Timeline,
    workspace: Workspace | None,
    labels: Sequence[Label],
    problems: Sequence[str],
) -> Findings:
    targets = {ROBOT, *timeline.log.places, *timeline.log.candidates}
    absent = sorted({trial.target for trial in trials} - targets)
    problems = [*problems, *(f"`{target}` is never among its targets" for target in absent)]
    rows = [
        (trial.row, measures.measure(trial, None if trial.target in absent and timeline.log.candidates else timeline))
        for trial in trials
    ]
    seconds = timeline.seconds_in(0, timeline.duration)
    shares = {state: time / (timeline.duration or 1) for state, time in seconds.items()}
    confusion: coding.Confusion = Counter()
    try:
        confusion = coding.compare(coding.in_our_words(labels, TargetNames.of(workspace).also(targets)), timeline)
    except GazeError as error:
        problems.append(f"no kappa: {error}")
    if labels and labels[-1].end > timeline.duration + LABELS_SLACK:
        problems.append(f"the coder's labels run on to {labels[-1].end:g} s; check that they are this recording's")
    if any(measures.span(trial, timeline)[1] > timeline.duration + 0.5 for trial in trials):
        problems = [*problems, f"a trial runs past the recording's end at {timeline.duration:.1f} s"]
    quality = _about(trials, problems) | {
        "duration_s": timeline.duration,
        "frames": timeline.frames,
        "valid_share": sum(shares[state] for state in VALID),
        **{f"{state}_share": shares[state] for state in STATES[1:]},
        "missing_trials": sum(row["dwell_s"] is None for _, row in rows),
        "people": timeline.people,
        "calibration": timeline.calibration,
        "kappa": coding.kappa(confusion),
    }
    distinct = {(trial.name, trial.start): trial for trial in trials}.values()  # a trial may have a row for each target
    transitions = [row for trial in distinct for row in measures.transition_rows(trial, timeline)]
    looks = list(measures.look_rows(trials, timeline))
    return Findings(
        quality, rows, looks, transitions, confusion, draw(trials, timeline, workspace.table if workspace else None)
    )


def _write(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    cells = ([row.get(column) for column in columns] for row in rows)
    write_csv(path, columns, ([round(cell, 3) if isinstance(cell, float) else cell for cell in row] for row in cells))


def write_tables(folder: Path, findings: Sequence[Findings]) -> None:
    rows = [row for _, row in sorted((entry for one in findings for entry in one.measures), key=lambda entry: entry[0])]
    _write(folder / "measures.csv", list(rows[0]), rows)
    _write(folder / "looks.csv", measures.LOOK_COLUMNS, (row for one in findings for row in one.looks))
    _write(
        folder / "transitions.csv", measures.TRANSITION_COLUMNS, (row for one in findings for row in one.transitions)
    )
    _write(folder / "quality.csv", QUALITY_COLUMNS, (one.quality for one in findings))
    confused = (
        one.quality | {"coder": coded, "nico_gaze": read, "seconds": count * coding.STEP}
        for one in findings
        for (coded, read), count in sorted(one.confusion.items())
    )
    _write(folder / "confusion.csv", CONFUSION_COLUMNS, confused)
