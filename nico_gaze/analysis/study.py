"""From each recording's timeline to a study's tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nico_gaze.analysis import coding, look_tables, measures, quality
from nico_gaze.analysis.areas import areas_of
from nico_gaze.analysis.evidence import SeenTrial, see
from nico_gaze.analysis.exclusions import NOT_READ
from nico_gaze.analysis.findings import Findings, MeasuredTrial
from nico_gaze.analysis.joint_measures import SHARED_MEASURES
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.pictures import draw
from nico_gaze.analysis.sessions import Session
from nico_gaze.analysis.table_files import write_files
from nico_gaze.analysis.tables import Tables
from nico_gaze.analysis.target_names import TargetNames
from nico_gaze.analysis.timeline import Timeline
from nico_gaze.errors import GazeError
from nico_gaze.scene.workspace import ROBOT, Workspace

LABELS_SLACK = 1.0  # seconds by which a coder's last label may pass the recording's end


def of_broken(session: Session, why: str) -> Findings:
    trials = [MeasuredTrial(trial, measures.not_read(trial)) for trial in session.trials]
    for one in trials:
        is_cued = int(bool(one.trial.target))
        one.targets.append({"target": one.trial.target or ROBOT, "is_cued": is_cued, "missing_because": NOT_READ})
    return Findings(quality.about(session, trials, [why]), trials)


def labels_of(session: Session, labels: Sequence[Label]) -> list[Label]:
    """Cut to the session's parts of the recording."""
    cut = (
        replace(label, start=max(label.start, start), end=min(label.end, end))
        for label in labels
        for start, end in session.parts
    )
    return [label for label in cut if label.end > label.start]


def _measured(trials: Sequence[SeenTrial], timeline: Timeline, analysis: Analysis) -> list[MeasuredTrial]:
    measured = {
        seen: MeasuredTrial(seen.trial, measures.measure(seen, analysis), [], areas_of(seen)) for seen in trials
    }
    objects = look_tables.objects_in(timeline)
    for rows in look_tables.by_trial(trials):
        for seen, row in look_tables.target_rows(rows, objects):
            measured[seen].targets.append(row)
    return list(measured.values())


def of_timeline(
    session: Session,
    timeline: Timeline,
    workspace: Workspace | None,
    labels: Sequence[Label],
    more: Sequence[str],
    analysis: Analysis,
) -> Findings:
    """`more` are problems that the timeline does not know of."""
    trials = see(session.trials, timeline)
    problems = [*timeline.problems, *quality.problems_of(trials, timeline), *more]
    confusion: coding.Confusion = Counter()
    try:
        targets = TargetNames.of(workspace).also(timeline.targets)
        confusion = coding.compare(coding.in_our_words(labels, targets), timeline)
    except GazeError as error:
        problems.append(f"no kappa: {error}")
    if labels and labels[-1].end > timeline.duration + LABELS_SLACK:
        problems.append(f"the coder's labels run on to {labels[-1].end:g} s; check that they are this recording's")

    measured, distinct = _measured(trials, timeline, analysis), [rows[0] for rows in look_tables.by_trial(trials)]
    row = quality.about(session, measured, problems) | quality.of_recording(session, timeline, distinct)
    return Findings(
        row | {"kappa": coding.kappa(confusion)},
        measured,
        looks=list(look_tables.look_rows(session, timeline, distinct)),
        transitions=[row for seen in distinct for row in look_tables.transition_rows(seen)],
        gestures=list(look_tables.gesture_rows(session, timeline, distinct)) if timeline.hands.were_on else None,
        confusion=confusion,
        pictures=draw(session.trials, timeline, workspace.table if workspace else None),
        made_with=timeline.made_with,
        sitting=timeline.sitting,
        robot_had_a_target=timeline.robot_had_a_target,
    )


def _without_shared_attention(found: Findings) -> Findings:
    unknown = dict.fromkeys(SHARED_MEASURES)
    return replace(found, trials=[replace(one, measures=one.measures | unknown) for one in found.trials])


def write_tables(folder: Path, findings: Sequence[Findings], analysis: Analysis) -> Tables:
    from nico_gaze.analysis.sums import sum_up  # so that each recording's process is spared pandas' memory

    # A robot that never has a target in any recording may just not have been telling the pipeline.
    if not any(one.robot_had_a_target for one in findings):
        findings = list(map(_without_shared_attention, findings))
    tables = sum_up(findings, analysis)
    write_files(folder, findings, tables)
    return tables
