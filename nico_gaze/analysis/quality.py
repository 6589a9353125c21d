"""One session's row of quality.csv."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from nico_gaze.analysis.evidence import SeenTrial
from nico_gaze.analysis.findings import MeasuredTrial
from nico_gaze.analysis.rows import Row
from nico_gaze.analysis.sessions import Session
from nico_gaze.analysis.timeline import SOMEONE_ELSE, STATES, UNCONFIRMED, VALID, Timeline
from nico_gaze.analysis.trial_table import CONFIRM
from nico_gaze.recording.layout import Check
from nico_gaze.scene.workspace import ROBOT

PRECISIONS = ("precision_rms_deg", "precision_sd_deg")
QUALITY_COLUMNS = (
    *("participant", "recording", "duration_s", "frames", "valid_share"),
    *(f"{state}_share" for state in STATES[1:]),
    *("trials", "missing_trials", "people", "calibration", "kappa", "problems"),
    *("rate_hz", "accuracy_before_deg", "accuracy_after_deg", *PRECISIONS, "valid_share_in_trials"),
    *("accuracy_before_cm", "accuracy_after_cm"),
)
STAND_INS = {
    SOMEONE_ELSE: "only somebody else is in view in a trial, from {start:.1f} s",
    UNCONFIRMED: (
        "an unconfirmed person is in view in a trial, from {start:.1f} s; "
        f"if that is the participant, give a moment at which they are there as `{CONFIRM}`"
    ),
}


def about(session: Session, trials: Sequence[MeasuredTrial], problems: Iterable[str]) -> Row:
    """The columns that need no recording."""
    missing = sum(one.measures["dwell_s" if one.trial.target else "eye_contact_s"] is None for one in trials)
    names = {"participant": session.participant.code, "recording": session.trials[0].recording_name}
    counts = {"trials": len(trials), "missing_trials": missing}
    return dict.fromkeys(QUALITY_COLUMNS) | names | counts | {"problems": " | ".join(problems)}


def problems_of(trials: Sequence[SeenTrial], timeline: Timeline) -> Iterator[str]:
    for target in sorted({seen.trial.target for seen in trials} - {"", ROBOT, *timeline.targets}):
        hint = "; if it is in a group, give the group's name" if target in timeline.log.places else ""
        yield f"`{target}` is never among its targets{hint}"
    for name in sorted({look.target for seen in trials for look in seen.stray_robot_looks}):
        yield f"the robot's target `{name}` is no target's name, so those trials have no shared attention"
    if any(seen.is_cut_short for seen in trials):
        yield f"a trial runs past the recording's start, a break in it, or its end at {timeline.duration:.1f} s"
    for state, words in STAND_INS.items():
        if starts := [one.start for seen in trials for one in seen.stretches if one.state == state]:
            yield words.format(start=min(starts))


def _shares(session: Session, timeline: Timeline) -> Row:
    parts = [timeline.seconds_in(max(start, 0), min(end, timeline.duration)) for start, end in session.parts]
    seconds = {state: sum(part[state] for part in parts) for state in STATES}
    duration = sum(seconds.values())
    shares = {f"{state}_share": seconds[state] / (duration or 1) for state in STATES[1:]}
    return {"duration_s": duration, "valid_share": sum(seconds[state] for state in VALID) / (duration or 1), **shares}


def _valid_share_in(trials: Sequence[SeenTrial]) -> float:
    """One that was never ended runs on after the participant has left."""
    trials = [seen for seen in trials if seen.trial.is_finished] or trials
    return sum(seen.valid_share * seen.length for seen in trials) / sum(seen.length for seen in trials)


def _of_checks(session: Session, checks: Iterable[Check]) -> Row:
    """The participant's last check before their trials, and the last after them. Precision is the mean of both."""
    codes = session.participant.recorded_codes or [session.participant.code]
    last: dict[str, Check] = {}
    for check in checks:
        is_theirs = check.participant in codes if check.participant else session.holds(check.time)
        if is_theirs and check.has_enough_looks:
            last[check.name] = check
    row: Row = {f"accuracy_{when}_deg": check.accuracy_deg for when, check in last.items()}
    row |= {f"accuracy_{when}_cm": check.accuracy_cm for when, check in last.items()}
    for name in PRECISIONS:
        values = [value for check in last.values() if (value := getattr(check, name)) is not None]
        row[name] = mean(values) if values else None
    return row


def of_recording(session: Session, timeline: Timeline, trials: Sequence[SeenTrial]) -> Row:
    row = _shares(session, timeline) | _of_checks(session, timeline.sitting.checks if timeline.sitting else ())
    row |= {"frames": timeline.frames, "people": timeline.people, "calibration": timeline.calibration}
    row["valid_share_in_trials"] = _valid_share_in(trials)
    return row | {"rate_hz": 1 / timeline.period if timeline.period else None}
