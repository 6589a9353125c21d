"""From a study's folder or table to its jobs, with all the checks that need no recording to be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from nico_gaze.analysis import coding, study
from nico_gaze.analysis.columns import Columns, key_of
from nico_gaze.analysis.measures import ABOUT, MEASURES
from nico_gaze.analysis.notes import note_rows
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.rows import OURS, Row
from nico_gaze.analysis.sessions import Session, sessions_of
from nico_gaze.analysis.sitting_trials import identity, read_folder, with_marked_trials
from nico_gaze.analysis.target_names import TargetNames
from nico_gaze.analysis.trial_table import LAB, Recording, Trial, read_trials, repeats, with_markers
from nico_gaze.cli.common.options import Setup, StereoInput
from nico_gaze.cli.common.study_jobs import Job, is_saved
from nico_gaze.cli.common.study_options import StudyOptions
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.media.bag_files import is_bag
from nico_gaze.people.profile import read_profile
from nico_gaze.recording.sitting import Sitting, digest_of_sittings, is_sitting, read_sitting
from nico_gaze.scene.workspace import ROBOT, open_workspace

MOST_COMPLAINTS = 20


@dataclass
class Plan:
    analysis: Analysis
    jobs: list[Job] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)  # sittings whose trials cannot be read; the others go on
    sitting_notes: list[Row] = field(default_factory=list)
    digest: str = ""  # of a folder's sittings, from before they were read


class Planner:
    def __init__(self, asked: StudyOptions) -> None:
        self._asked = asked

    def plan(self) -> Plan:
        read_lenses(self._asked.setup.camera, self._asked.setup.right_camera)
        return self._plan_folder() if self._asked.trials.is_dir() else self._plan_table()

    @cached_property
    def _weights(self) -> str:
        from nico_gaze.perception.backends import open_gaze_model

        return open_gaze_model(self._asked.settings).fingerprint

    def _plan_folder(self) -> Plan:
        digest = digest_of_sittings(self._asked.trials)
        found = read_folder(self._asked.trials)
        plan, trials = self._with_columns(found.trials, found.notes, set(MEASURES))
        plan.damaged, plan.sitting_notes, plan.digest = found.damaged, found.sitting_notes, digest
        for own in _by_recording(trials):
            try:
                plan.jobs += self._jobs(own, plan.analysis)
            except (GazeError, OSError) as error:
                plan.damaged.append(f"{own[0].recording_name}: {error}")
        if not plan.jobs:
            raise GazeError("\n  ".join(plan.damaged))
        return plan

    def _plan_table(self) -> Plan:
        """Checks all that can be checked without running a recording."""
        table = read_trials(self._asked.trials, has_markers=bool(self._asked.markers))
        complaints, timed = table.complaints, []
        notes = [f"the column `{name}` names no lab or lens, so it is only copied" for name in table.own_columns]
        if table.left_out:
            notes.append(f"left out, with no trial, time or target: rows {', '.join(map(str, table.left_out))}")
        if LAB in table.own_columns and self._asked.setup.lab:
            complaints.append("no cell of the column `lab` names a lab's folder; correct them, or rename the column")
        for rows in _by_recording(table.trials):
            try:
                timed += self._timed(rows, notes)
            except (GazeError, OSError) as error:
                complaints.append(f"row {rows[0].row}: {error}")
        self._stop_for(complaints if not timed else [])
        # A script may read a table's column by a name that a later release has given to a measure.
        theirs = {name for trial in table.trials for name in trial.more}
        notes += [
            f"`{name}` stays your column, so our measure is `{OURS}{name}`" for name in MEASURES if name in theirs
        ]
        reserved = set(MEASURES) - set(map(key_of, theirs))
        plan, trials = self._with_columns(timed, [f"{self._asked.trials}: {note}" for note in notes], reserved)
        for own in _by_recording(trials):
            try:
                jobs = self._jobs(own, plan.analysis)
                plan.jobs += jobs
                if jobs[0].sitting:
                    plan.sitting_notes += note_rows(own[0].recording_name, jobs[0].sitting, own)
            except (GazeError, OSError) as error:
                complaints.append(f"row {own[0].row}: {error}")
        complaints += [words for job in plan.jobs for words in _unknown_targets(job)]
        self._stop_for([*complaints, *repeats(trials), *_copies(plan.jobs)])
        return plan

    def _stop_for(self, complaints: Iterable[str]) -> None:
        if distinct := list(dict.fromkeys(complaints)):
            more = f"; and {len(distinct) - MOST_COMPLAINTS} more" if len(distinct) > MOST_COMPLAINTS else ""
            raise GazeError(f"{self._asked.trials}: " + "\n  ".join(distinct[:MOST_COMPLAINTS]) + more)

    def _with_columns(self, trials: list[Trial], notes: list[str], reserved: set[str]) -> tuple[Plan, list[Trial]]:
        """A plan without jobs, and the trials, all with the same columns."""
        columns = Columns.of(trials, {*ABOUT, *reserved})
        by = columns.to_group_by([name for names in self._asked.by for name in names])
        renamed = [f"`{key}` is one of our columns, so yours is `{name}`" for key, name in columns.renamed.items()]
        analysis = replace(Analysis(**vars(self._asked.analysis)), by=by)
        plan = Plan(analysis, notes=list(dict.fromkeys(notes + renamed)))
        return plan, list(map(columns.filled, trials))

    def _timed(self, rows: list[Trial], notes: list[str]) -> list[Trial]:
        """The trials that one recording's rows stand for."""
        files = (path for row in rows for path in (*vars(row.recording).values(), row.labels) if path)
        if missing := next((path for path in files if not path.exists()), None):
            raise GazeError(f"{missing}: no such file or folder")
        recording, name = rows[0].recording.recording, rows[0].recording_name
        if is_sitting(recording):
            sitting = read_sitting(recording)
            trials = with_marked_trials(rows, sitting, notes)
            if unused := {marked.start for marked in sitting.trials} - {trial.start for trial in trials}:
                notes.append(f"{len(unused)} marked trials of {name} are in no row")
            renamed = {(one.recorded_code, one.participant) for one in trials if one.recorded_code}
            notes += [f"`{old}` of {name} is taken for `{new}`" for old, new in sorted(renamed) if old != new]
            return trials
        if any(row.start is None for row in rows):
            from nico_gaze.media.markers import read_markers

            return with_markers(
                rows, read_markers(recording, self._asked.markers, self._asked.topic, self._asked.settings.clock)
            )
        return rows

    def _jobs(self, trials: list[Trial], analysis: Analysis) -> list[Job]:
        """Of one recording."""
        path = trials[0].recording.recording
        sitting = read_sitting(path) if is_sitting(path) else None
        sessions = sessions_of(trials, self._asked.settings.participant_from, self._asked.settings.confirm_at)
        return [self._job(session, sitting, analysis) for session in sessions]

    def _job(self, session: Session, sitting: Sitting | None, analysis: Analysis) -> Job:
        recording = session.recording
        setup = self._setup_of(recording)
        is_raw = not is_saved(recording, sitting, self._asked.reread)
        if is_raw and sitting:
            setup = setup.or_that_of(sitting)
        elif is_raw:
            _check_setup(session, setup)
        open_workspace(setup.workspace, setup.neck_degrees)
        read_profile(recording.profile)
        given = StereoInput(
            input=str(recording.recording),
            right=str(recording.right) if recording.right else None,
            joints=recording.joints,
            **{name: getattr(self._asked, name) for name in ("topic", "right_topic", "joint_topic", "rate")},
        )
        coded = session.trials[0].labels
        video = sitting.videos.get(Camera.LEFT) if sitting else None
        labels = (
            coding.read_labels(coded, self._asked.tier, session.participant.code, video or recording.recording)
            if coded
            else []
        )
        return Job(
            session=session,
            labels=study.labels_of(session, labels),
            analysis=analysis,
            given=given,
            setup=setup,
            asked=self._asked.settings,
            one_pass=self._asked.one_pass,
            weights=self._weights if is_raw else "",
            table_folder=(self._asked.trials if self._asked.trials.is_dir() else self._asked.trials.parent).resolve(),
            folder=self._asked.folder.resolve(),
            sitting=sitting,
            reread=self._asked.reread,
        )

    def _setup_of(self, recording: Recording) -> Setup:
        """What the table names comes before the options. No file of another lab is mixed into its lab."""
        base = self._asked.setup if recording.lab is None else Setup(neck_degrees=self._asked.setup.neck_degrees)
        named = {name: file for name in vars(base) if (file := getattr(recording, name, None))}
        setup = replace(base, **named)
        read_lenses(setup.camera, setup.right_camera)
        return setup


def _by_recording(trials: Iterable[Trial]) -> Iterable[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.recording.recording].append(trial)
    return groups.values()


def _check_setup(session: Session, setup: Setup) -> None:
    """Eye contact needs neither a workspace nor a lens, and a bag may hold its lenses."""
    recording, targets = session.recording, {trial.target for trial in session.trials}
    has_lenses = is_bag(recording.recording)
    if not setup.workspace and targets != {ROBOT}:
        raise GazeError(f"a target other than `{ROBOT}` needs a lab, or --camera and --workspace")
    if setup.workspace and not setup.camera and not has_lenses:
        raise GazeError("its workspace needs a lens: give a lab, a `camera` or --camera")
    if recording.right and not setup.right_camera and not has_lenses:
        raise GazeError("its `right` recording needs --right-camera, a `right_camera`, or a lab with a right.yaml")


def _copies(jobs: list[Job]) -> Iterator[str]:
    firsts: dict[object, Trial] = {}
    for job in jobs:
        if job.sitting is None:
            continue
        for trial in job.session.trials:
            first = firsts.setdefault((identity(job.sitting), trial.start), trial)
            if first.recording.recording != trial.recording.recording:
                yield f"row {trial.row}: its sitting is a copy of that in row {first.row}, and would count twice"


def _unknown_targets(job: Job) -> Iterator[str]:
    """A bag or saved results may hold objects of their own."""
    workspace = open_workspace(job.setup.workspace, None)
    if workspace is None or job.is_saved_results or is_bag(job.recording.recording):
        return
    targets = TargetNames.of(workspace)
    for trial in job.session.trials:
        if trial.target not in targets:
            yield f"row {trial.row}: the workspace has no target `{trial.target}`; it has {targets}"
    try:
        coding.in_our_words(job.labels, targets)
    except GazeError as error:
        yield f"row {job.session.trials[0].row}: {error}"
