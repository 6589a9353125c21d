"""One recording of a study: through the pipeline unless that has been done, and then measured."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nico_gaze import __version__
from nico_gaze.analysis import study
from nico_gaze.analysis.coding import is_elan_of, write_elan
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.participant import OF_THE_PARTICIPANT, Participant
from nico_gaze.analysis.sessions import Session
from nico_gaze.analysis.signed_files import is_untouched, sign
from nico_gaze.analysis.sitting_problems import holds_no_frame, problems_of, workspace_of
from nico_gaze.analysis.timeline import Timeline, read_timeline
from nico_gaze.analysis.trial_table import AMBIGUOUS, LENSES, Recording
from nico_gaze.cli.common.options import Setup, StereoInput
from nico_gaze.defaults import Camera, as_name
from nico_gaze.downloads import sha256
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.media.bag_files import is_bag
from nico_gaze.media.results import Records
from nico_gaze.recording.sitting import Sitting
from nico_gaze.scene.background_file import BACKGROUND_FILE
from nico_gaze.scene.workspace import Workspace, read_workspace
from nico_gaze.settings import Settings

SAME_PLACE = 0.001  # metres


def _as_json(values: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(values, default=str))


def _state(path: Path | None) -> object:
    """Enough to notice that a file or a folder has changed, without reading a whole video."""
    if path is None:
        return None
    if path.suffix.lower() in (".yaml", ".yml", ".csv", ".json"):
        return sha256(path)
    # A sitting's folder may hold the study's own output.
    files = sorted(file for file in path.iterdir() if not file.is_dir()) if path.is_dir() else [path]
    states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def _has_objects_of(workspace: Workspace, timeline: Timeline) -> bool:
    """The first release saved no objects, and an object on a TF frame has no one place."""
    places, fixed = timeline.log.places, [thing for thing in workspace.objects if not thing.frame]
    return not places or all(one.id in places and math.dist(places[one.id], one.position) < SAME_PLACE for one in fixed)


def is_saved(recording: Recording, sitting: Sitting | None, reread: bool) -> bool:
    """Whether its results are there already, so that no picture is read."""
    return not (reread and sitting.videos) if sitting else recording.recording.suffix.lower() == ".jsonl"


@dataclass(frozen=True)
class Job:
    session: Session
    labels: list[Label]
    analysis: Analysis
    given: StereoInput
    setup: Setup
    asked: Settings  # by the command's options
    one_pass: bool
    weights: str  # their fingerprint
    table_folder: Path
    folder: Path
    sitting: Sitting | None = None
    reread: bool = False  # a sitting's video, if it has one

    @property
    def recording(self) -> Recording:
        return self.session.recording

    @property
    def settings(self) -> Settings:
        who = Participant("") if self.sitting else self.session.participant  # a sitting brings its own locks
        locked = replace(self.asked, participant=who.code, participant_from=who.seated, confirm_at=who.confirm_at)
        return replace(locked, second_pass=not self.one_pass, live=False)

    @property
    def name(self) -> str:
        """Of its files. Files in two folders may share a name, and one recording may be read with two workspaces."""
        trial = self.session.trials[0]
        # Without a lab or a lens, it is the name of earlier releases: a coder may have worked in its files.
        files = [path for name, path in vars(self.recording).items() if path or name not in AMBIGUOUS]
        own = [path and as_name(os.path.relpath(path, self.table_folder)) for path in files]
        mark = hashlib.sha256(repr((trial.participant, trial.recording_name, own)).encode()).hexdigest()[:6]
        stem = as_name(self.recording.recording.stem)
        return re.sub(r"[^\w-]+", "_", f"{trial.participant[:40]}-{stem[:40]}-{mark}")

    @property
    def is_saved_results(self) -> bool:
        return is_saved(self.recording, self.sitting, self.reread)

    @property
    def is_empty(self) -> bool:
        return self.sitting is not None and holds_no_frame(self.sitting)

    @property
    def _has_own_workspace(self) -> bool:
        """For a sitting, which may be read anew with another."""
        file = self.setup.workspace
        return self.is_saved_results or file is None or file.is_relative_to(self.recording.recording)

    @property
    def video(self) -> Path | None:
        if self.sitting:
            return self.sitting.videos.get(Camera.LEFT)
        recording = self.recording.recording
        return recording if recording.is_file() and not self.is_saved_results and not is_bag(recording) else None

    @property
    def results(self) -> Path:
        if not self.is_saved_results:
            return self.folder / "results" / f"{self.name}.jsonl"
        return self.sitting.results if self.sitting else self.recording.recording

    def run(self) -> study.Findings:
        if self.is_empty:
            return study.of_broken(self.session, "its recording stopped before the first frame")
        given = read_workspace(self.setup.workspace) if self.setup.workspace else None
        try:
            workspace = workspace_of(self.sitting) if self.sitting and self._has_own_workspace else given
            timeline = self._timeline(workspace)
            problems = list(problems_of(self.sitting, timeline)) if self.sitting else []
        except (GazeError, OSError) as error:
            return study.of_broken(self.session, str(error))
        problems += self._not_applied(timeline, given) if self.is_saved_results else []
        elan = self.folder / "elan" / f"{self.name}.eaf"
        is_current = elan.exists() and is_elan_of(elan, timeline)
        if not is_current and (not elan.exists() or is_untouched(elan)):  # or else a coder may have worked in it
            write_elan(elan, timeline, self.video)
            sign(elan)
        elif not is_current:
            problems.append(f"{elan.name} is from earlier results; delete it to get a new one")
        found = study.of_timeline(self.session, timeline, workspace, self.labels, problems, self.analysis)
        return replace(found, was_read_anew=bool(self.sitting) and not self.is_saved_results)

    def _timeline(self, workspace: Workspace | None) -> Timeline:
        participant = replace(self.session.participant, was_locked_by_study=not (self.is_saved_results or self.sitting))
        if workspace and workspace.seat:
            participant = replace(participant, trials=())
        if self.is_saved_results:
            return read_timeline(self.results, participant, self.sitting)
        if not self._is_done():
            self._process(self.settings)
        timeline = read_timeline(self.results, participant, self.sitting)
        if timeline.seated_late is None or self.sitting:
            return timeline
        self._process(replace(self.settings, participant_from=timeline.seated_late))  # to move the code and profile
        return read_timeline(self.results, participant)

    def _not_applied(self, timeline: Timeline, workspace: Workspace | None) -> Iterator[str]:
        """Saved results stay as they were made, whatever the table and the options say."""
        made_with = timeline.made_with
        if made_with is None:
            yield "saved by an older release, which kept neither its problems nor its settings"
        theirs, usual = (made_with or {}).get("settings") or {}, _as_json(asdict(Settings()))
        asked = {name: value for name, value in _as_json(asdict(self.asked)).items() if value != usual[name]}
        ignored = [name for name in asked if asked[name] != theirs.get(name) and name not in OF_THE_PARTICIPANT]
        ignored += [name for name in ("right", "profile", "joints", *LENSES) if getattr(self.recording, name)]
        if workspace and not _has_objects_of(workspace, timeline):
            ignored.append("the workspace's objects")
        if self.one_pass and theirs.get("second_pass"):
            ignored.append("one_pass")
        if self.reread and self.sitting:
            yield "was recorded without video, so it is analysed as recorded"
        if ignored:
            yield f"saved results are not read again, so these are not applied: {', '.join(ignored)}"

    def _inputs(self) -> dict[str, Any]:
        files = vars(self.recording) | {
            name: getattr(self.setup, name) for name in ("camera", "right_camera", "workspace")
        }
        del files["lab"]  # its other files, such as old copies, are never read
        for name in ("workspace", "camera"):
            if files[name] and (background := Path(str(files[name])).with_name(BACKGROUND_FILE)).exists():
                files.setdefault("background", background)
        options = asdict(replace(self.given, input="", right=None, joints=None)) | {"neck": self.setup.neck_degrees}
        inputs: dict[str, object] = {"files": {name: _state(path) for name, path in files.items()}, "options": options}
        return _as_json(inputs | {"version": __version__, "weights": self.weights, "settings": asdict(self.settings)})

    @property
    def _note(self) -> Path:
        """What the results were made from. It is written last, so results with a note are whole."""
        return self.results.with_suffix(".json")

    def _is_done(self) -> bool:
        if not self._note.exists() or not self.results.exists():
            return False
        note, inputs = json.loads(self._note.read_text()), self._inputs()
        if note.get("moved_for") not in (None, [list(span) for span in self.session.participant.trials]):
            return False
        # If only one person was ever seen, and they were given nothing, it does not matter when they were chosen.
        if note.get("people") == 1 and not self.recording.profile and not self.asked.eye_distance:
            inputs["settings"]["participant_from"] = note["inputs"]["settings"]["participant_from"]
        return note["inputs"] == inputs

    def _process(self, settings: Settings) -> None:
        # Imported here, because the models' libraries would add to the memory of every job that has no use for them.
        from nico_gaze.cli.common.inputs import open_pipeline
        from nico_gaze.cli.common.recording import moments_of

        inputs, people = self._inputs(), set[int]()
        pipeline = open_pipeline(self.setup, settings, self.recording.profile, self.given.input)
        records = None
        # Problems are not printed here: the results keep them.
        moments = moments_of(self.given, pipeline, False, with_images=False, say=lambda problem: None)
        with replacing(self.results) as scratch, scratch.open("w", encoding="utf-8") as file:
            for source, _, result in moments:
                records = records or Records(False, pipeline.made_with)  # by now, with a sitting's own settings
                print(json.dumps(records.next(source, result)), file=file)
                people.update(person.id for person in result.people)
            self._note.unlink(missing_ok=True)
        note = {"inputs": inputs, "people": len(people)}
        if settings != self.settings:  # the lock was moved past a passer-by, which holds only for these trials
            note["moved_for"] = self.session.participant.trials
        with replacing(self._note) as scratch:
            scratch.write_text(json.dumps(note, indent=2))
