"""`nico-gaze run`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from nico_gaze.analysis.looks import LookLog
from nico_gaze.cli.common.inputs import is_live, open_pipeline
from nico_gaze.cli.common.options import MaybeFile, MaybeFolder, MaybeYaml, Setup, StereoInput, check_suffix
from nico_gaze.cli.common.recording import Moment, moments_of, process_recording
from nico_gaze.errors import GazeError
from nico_gaze.labs import is_in_sitting
from nico_gaze.media.results import RECORD_WRITERS, Records
from nico_gaze.media.sources import IMAGE_SUFFIXES
from nico_gaze.pipeline import GazePipeline
from nico_gaze.recording.sitting import is_sitting, read_sitting
from nico_gaze.settings import Settings
from nico_gaze.yaml_files import write_yaml


@dataclass(kw_only=True)
class Command:
    given: StereoInput
    setup: Setup
    settings: Settings
    person: MaybeYaml = None
    """A profile for the first primary person"""
    stills: bool = False
    """Treat each image alone"""
    output: MaybeFile = None
    """.jsonl or .csv; by default JSON Lines on the terminal"""
    overlay: MaybeFile = None
    """A video (.mp4, .avi) or pictures (.png, .jpg)"""
    summary: MaybeFolder = None
    """Looks, time per object, a timeline and a heat map"""
    save_profile: MaybeYaml = None
    """Keep what was learned about the participant, or else the first primary person, for --person"""
    record: MaybeFolder = None
    """A study's folder, in which this run is recorded as a sitting"""
    record_video: bool = False
    """With --record: also keep the pictures"""

    def run(self) -> None:
        if self.given.right and not self.setup.workspace:
            raise GazeError("--right needs --workspace or --lab")
        with closing(self._open()) as pipeline:
            self._process(pipeline, moments_of(self.given, pipeline, self.stills, with_images=bool(self.overlay)))

    def _open(self) -> GazePipeline:
        if is_sitting(Path(self.given.input)):
            self.setup = self.setup.or_that_of(read_sitting(self.given.input))
        self._check()
        return open_pipeline(self.setup, self.settings, self.person, self.given.input)

    def _process(self, pipeline: GazePipeline, moments: Iterator[Moment], prints: bool = True) -> None:
        log = LookLog() if self.summary else None
        if self.record:
            sitting = pipeline.start_recording(self.record, self.record_video)
            print(f"nico-gaze: recording into {sitting}", file=sys.stderr)
        records = Records(self.stills, pipeline.made_with)
        process_recording(self.given, pipeline, moments, records, self.output, self.overlay, log, prints)
        if self.summary and log and pipeline.workspace:
            from nico_gaze.analysis.summary import write_summary

            write_summary(self.summary, log, pipeline.workspace, pipeline.settings.hands)
        if self.save_profile:
            write_yaml(self.save_profile, pipeline.people.profile_of_recording())

    def _check_sitting_stays(self) -> None:
        for path in filter(None, (self.output, self.overlay, self.save_profile)):
            if is_in_sitting(path):
                raise GazeError(f"{path}: is in a sitting, which stays as it was recorded; choose another place")

    def _check(self) -> None:
        self._check_sitting_stays()
        if self.record_video and not self.record:
            raise GazeError("--record-video needs --record FOLDER")
        if self.record and (self.stills or self.settings.second_pass):
            raise GazeError("--record keeps what is known as the frames come, so not with --stills or --second-pass")
        if self.settings.second_pass and (self.stills or is_live(self.given.input)):
            raise GazeError("--second-pass is for a recording, and not for --stills")
        if self.save_profile:
            check_suffix(self.save_profile, ".yaml", ".yml")
        if self.output:
            check_suffix(self.output, *RECORD_WRITERS)
        if self.summary and not self.setup.workspace:
            raise GazeError("--summary needs --workspace or --lab")
        if self.summary:
            from nico_gaze.analysis.summary import check_summary_folder

            check_summary_folder(self.summary)
        if self.overlay:
            inputs, overlay = {Path(source).resolve() for source in self.given.sources.values()}, self.overlay.resolve()
            if overlay in inputs or (overlay.parent in inputs and overlay.suffix.lower() in IMAGE_SUFFIXES):
                raise GazeError(f"{self.overlay}: would overwrite or join the input; choose another place")
