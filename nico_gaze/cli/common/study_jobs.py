"""One recording of a study: through the pipeline unless that has been done, and then measured."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from nico_gaze import __version__
from nico_gaze.analysis import study
from nico_gaze.analysis.coding import write_elan
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.timeline import read_timeline
from nico_gaze.analysis.trial_table import Recording, Trial
from nico_gaze.cli.common.inputs import open_pipeline
from nico_gaze.cli.common.options import Setup, StereoInput
from nico_gaze.cli.common.recording import moments_of
from nico_gaze.downloads import sha256
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.media.bag_files import is_bag
from nico_gaze.media.results import Records
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings


def _state(path: Path | None) -> object:
    """Enough to notice that a file or a folder has changed, without reading a whole video."""
    if path is None:
        return None
    if path.suffix.lower() in (".yaml", ".yml", ".csv"):
        return sha256(path)
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(states).encode()).hexdigest()


@dataclass(frozen=True)
class Job:
    recording: Recording
    trials: list[Trial]
    labels: list[Label]
    given: StereoInput
    setup: Setup
    settings: Settings
    weights: str  # their fingerprint
    folder: Path

    @property
    def name(self) -> str:
        """Of its files. Two recordings may share a name, and one recording may be read with two workspaces."""
        trial, own = self.trials[0], [path and path.name for path in vars(self.recording).values()]
        mark = hashlib.sha256(repr((trial.participant, trial.recording_name, own)).encode()).hexdigest()[:6]
        return re.sub(r"[^\w-]+", "_", f"{trial.participant[:40]}-{self.recording.recording.stem[:40]}-{mark}")

    @property
    def is_saved_results(self) -> bool:
        return self.recording.recording.suffix.lower() == ".jsonl"

    @property
    def results(self) -> Path:
        return self.recording.recording if self.is_saved_results else self.folder / "results" / f"{self.name}.jsonl"

    def run(self) -> study.Findings:
        try:
            problems = [] if self.is_saved_results else self._process()
            timeline = read_timeline(self.results)
        except (GazeError, OSError) as error:
            return study.of_broken(self.trials, str(error))
        elan, recording = self.folder / "elan" / f"{self.name}.eaf", self.recording.recording
        if not elan.exists():  # a coder may have worked in it
            is_video = recording.is_file() and not self.is_saved_results and not is_bag(recording)
            write_elan(elan, timeline, recording if is_video else None)
        elif elan.stat().st_mtime < self.results.stat().st_mtime:
            problems = [*problems, f"{elan.name} is from earlier results; delete it to get a new one"]
        workspace = read_workspace(self.setup.workspace) if self.setup.workspace else None
        return study.of_timeline(self.trials, timeline, workspace, self.labels, problems)

    def _inputs(self) -> object:
        files = vars(self.recording) | {
            name: getattr(self.setup, name) for name in ("camera", "right_camera", "workspace")
        }
        options = asdict(replace(self.given, input="", right=None, joints=None)) | {"neck": self.setup.neck_degrees}
        inputs: dict[str, object] = {"files": {name: _state(path) for name, path in files.items()}, "options": options}
        inputs |= {"version": __version__, "weights": self.weights, "settings": asdict(self.settings)}
        return json.loads(json.dumps(inputs, default=str))

    def _process(self) -> list[str]:
        """Gives the problems. The note beside the results is written last, so results with a note are whole."""
        note, inputs = self.results.with_suffix(".json"), self._inputs()
        if note.exists() and self.results.exists() and (earlier := json.loads(note.read_text()))["inputs"] == inputs:
            return earlier["problems"]
        problems: list[str] = []
        pipeline, records = open_pipeline(self.setup, self.settings, self.recording.profile), Records(False)
        with replacing(self.results) as scratch, scratch.open("w", encoding="utf-8") as file:
            for source, _, result in moments_of(self.given, pipeline, False, with_images=False, say=problems.append):
                print(json.dumps(records.next(source, result)), file=file)
            note.unlink(missing_ok=True)
        with replacing(note) as scratch:
            scratch.write_text(json.dumps({"inputs": inputs, "problems": problems}, indent=2))
        return problems
