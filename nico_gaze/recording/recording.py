"""One sitting, while it is being recorded."""

import itertools
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.errors import GazeError
from nico_gaze.problems import Cause, Problem
from nico_gaze.recording import layout
from nico_gaze.recording.disk import Disk
from nico_gaze.recording.layout import Check, Ending, Header
from nico_gaze.recording.result_log import ResultLog
from nico_gaze.recording.setup_log import SetupLog
from nico_gaze.recording.sitting import is_sitting
from nico_gaze.recording.status import RecordingStatus
from nico_gaze.recording.trial_log import TrialLog
from nico_gaze.stages import Stages

LEFT_OUT_TIME = 2.0  # seconds for which a picture that was left out stays a problem


def _now() -> datetime:
    return datetime.now().astimezone()


def new_folder(parent: Path | str) -> Path:
    """One that did not exist, named after this moment."""
    if not str(parent).strip():
        raise GazeError("a recording needs a folder")
    parent, name = Path(parent).expanduser().absolute(), f"{_now():%Y-%m-%d_%H-%M-%S}"
    if any(map(is_sitting, (parent, *parent.parents))):
        raise GazeError(f"{parent}: belongs to an earlier sitting; give the folder of the whole study")
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            with suppress(FileExistsError):
                folder = parent / (name if number == 1 else f"{name}_{number}")
                folder.mkdir()
                break
    except OSError as error:
        raise GazeError(f"{parent}: cannot record here: {error.strerror}") from error
    return folder


class Recording:
    def __init__(self, folder: Path, stages: Stages, with_video: bool, code: Callable[[], str]) -> None:
        self.disk = Disk(folder)
        self.disk.append(layout.HEADER, Header(started=_now()).as_bytes())
        self.results = ResultLog(self.disk)
        self.trials = TrialLog(self.disk, code)
        self._unplaced_checks: list[Check] = []  # until the first frame
        self._setups = SetupLog(self.disk, stages)
        self.video = None
        if with_video:
            from nico_gaze.recording.video_log import VideoLog

            self.video = VideoLog(self.disk, stages)
        self._left_out_at = -LEFT_OUT_TIME
        self._started_at = time.monotonic()

    @property
    def status(self) -> RecordingStatus:
        return RecordingStatus(
            folder=self.disk.folder,
            seconds=time.monotonic() - self._started_at,
            with_video=self.video is not None,
            trial=self.trials.going,
            finished_trials=self.trials.finished,
            next_trial=str(self.trials.next_number),
            notes=self.trials.notes,
        )

    def add(self, result: Result, capture: Capture | None, now: float | None, made_with: Mapping[str, Any]) -> None:
        result = replace(result, problems=[*result.problems, *self.problems_of_video()])
        result = self.results.add(result, now, made_with)
        self._setups.add(result, capture, made_with)
        self.trials.see_frame(result.time, self.results.end, now, result.primary is not None)
        self._write_checks(self.results.origin)
        if self.video and not self.video.add(capture, result):
            self._left_out_at = result.time

    def keep(self, check: Check) -> None:
        """`check` has the pipeline's times."""
        self._unplaced_checks.append(check)
        self._write_checks(self.results.origin)

    def close(self) -> None:
        """It waits for the encoders and the disk."""
        if self._unplaced_checks:
            self._write_checks(self._unplaced_checks[0].time)
        if self.video:
            self.video.close()
        self.disk.append(layout.ENDED, Ending(ended=_now()).as_bytes())
        self.disk.close()

    def remove_if_empty(self) -> None:
        """After `close`. Only its own files go, so a folder that somebody has put more into stays."""
        if self.results.origin is None and self.trials.is_empty:
            with suppress(OSError):
                for name in (layout.HEADER, layout.ENDED, layout.WEIGHTS, layout.CHECKS):
                    (self.disk.folder / name).unlink(missing_ok=True)
                self.disk.folder.rmdir()

    def _write_checks(self, origin: float | None) -> None:
        while self._unplaced_checks and origin is not None:
            self.disk.append(layout.CHECKS, self._unplaced_checks.pop(0).timed_from(origin).as_bytes())

    def problems_of_video(self) -> list[Problem]:
        return [Problem(Cause.VIDEO_BEHIND)] if self.results.end < self._left_out_at + LEFT_OUT_TIME else []
