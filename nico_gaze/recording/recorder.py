"""Starts and stops the recordings of one pipeline, for ROS, the command line and Python alike."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.people.gaze import Identity
from nico_gaze.problems import Cause, Problem
from nico_gaze.recording.checks import Checks, FinishedCheck, OpenCheck, Who
from nico_gaze.recording.disk import Disk
from nico_gaze.recording.layout import Check
from nico_gaze.recording.ongoing import Ongoing
from nico_gaze.recording.recording import Recording, new_folder
from nico_gaze.recording.status import RecordingStatus
from nico_gaze.recording.trial_log import Labels
from nico_gaze.stages import Stage, Stages

NOT_RECORDING = "nothing is being recorded; start a recording first (start_recording, or record:=FOLDER)"
UNSEEN = "the participant was away or unconfirmed for most of this trial, or no pictures came"


class Recorder:
    """It sees every result, also between recordings. Its other methods may be called from any thread."""

    def __init__(
        self, stages: Stages, made_with: Callable[[], Mapping[str, Any]], clock: Callable[[], float | None]
    ) -> None:
        """`clock` gives None where the frames do not come in real time."""
        self._stages, self._made_with, self._clock = stages, made_with, clock
        self._ongoing = Ongoing()
        self._checks = Checks(stages.rig)
        self._who_in_results = Who()
        self._recording: Recording | None = None
        self._unwritten: list[Disk] = []  # of stopped recordings, which still wait for the disk
        self._lock = threading.Lock()  # never held while the disk is waited for
        self._switching = threading.Lock()

    @property
    def folder(self) -> Path | None:
        recording = self._recording
        return recording.disk.folder if recording else None

    @property
    def status(self) -> RecordingStatus | None:
        with self._lock:
            return self._recording.status if self._recording else None

    @property
    def participant(self) -> str:
        """The code that is locked, also while they are away."""
        return self._who().code

    @property
    def newest_check(self) -> FinishedCheck | None:
        """Of the present participant."""
        return self._checks.newest.get(self._who())

    def why_outdated(self, finished: FinishedCheck) -> str:
        return self._checks.why_outdated(finished)

    @property
    def wants_pictures(self) -> bool:
        recording = self._recording
        return bool(recording and recording.video)

    @property
    def problems(self) -> list[Problem]:
        recording = self._recording
        disks = [*self._unwritten, recording.disk] if recording else self._unwritten
        failures = " | ".join(filter(None, (disk.failure for disk in disks)))
        problems = [Problem(Cause.NOT_RECORDED, detail=failures)] if failures else []
        return problems + (recording.problems_of_video() if recording else [])

    def see(self, result: Result, capture: Capture | None, now: float | None) -> None:
        """`now` is the clock's reading at the moment that the result shows."""
        with self._lock:
            self._follow_the_lock(result)
            self._checks.see(result, self._who())
            if self._recording:
                self._recording.add(result, capture, now, self._made_with())
            self._ongoing.note(result.events)

    def see_ends(self, events: Sequence[Event]) -> None:
        """Of all that went on when the frames stopped."""
        with self._lock:
            if self._recording:
                self._recording.results.add_events(events)
            self._ongoing.note(events)

    def start(self, folder: Path | str, with_video: bool) -> Path:
        """Gives the sitting's own folder, which is new, in `folder`."""
        with self._switching:
            if self.folder:
                raise GazeError(f"{self.folder} is being recorded; stop that first")
            recording = Recording(new_folder(folder), self._stages, with_video, lambda: self.participant)
            with self._lock:
                recording.results.add_events(self._ongoing.starts)
                if check := self._checks.take_for_recording(self._who()):
                    recording.keep(check)
                self._recording = recording
        return recording.disk.folder

    def stop(self) -> Path:
        with self._switching:
            with self._lock:
                recording = self._going()
                recording.trials.close(self._clock())
                recording.results.close(self._ongoing)
                self._checks.see_stop()
                self._recording = None
            recording.close()
            self._unwritten = [disk for disk in (*self._unwritten, recording.disk) if disk.failure]
        if failure := recording.disk.failure:
            raise GazeError(str(Problem(Cause.NOT_RECORDED, detail=failure)))
        return recording.disk.folder

    def close(self) -> None:
        """Stops a recording, and tries a last time to write all that waits. One that holds nothing leaves no folder."""
        if recording := self._recording:
            with suppress(GazeError):
                self.stop()
                recording.remove_if_empty()
        for disk in self._unwritten:
            disk.close()
        if lost := [str(disk.folder) for disk in self._unwritten if disk.failure]:
            raise GazeError(f"the end of {' and '.join(lost)} could not be written; is the disk full?")

    def start_trial(self, name: str, target: str, labels: Labels) -> str:
        """Gives a warning, if there is one."""
        with self._lock:
            self._going().trials.start(name, target, labels, self._clock())
            self._checks.see_trial()
        return self._warning(self._complaint_about(target) if target else "")

    def end_trial(self, name: str, labels: Labels, is_aborted: bool) -> str:
        """Gives a warning, if there is one."""
        with self._lock:
            trials = self._going().trials
            trials.end("abort" if is_aborted else "end", name, labels, self._clock())
            return self._warning(UNSEEN if trials.was_mostly_unseen else "")

    def add_note(self, text: str) -> str:
        """Gives a warning, if there is one."""
        with self._lock:
            self._going().trials.note(text, self._clock())
        return self._warning()

    def open_check(self) -> OpenCheck:
        """One that is the caller's own. A trial, another participant or frames that stop end it at once."""
        with self._lock:
            if self._recording and self._recording.trials.going:
                raise GazeError("a trial is going on; end it before the check of accuracy")
            return self._checks.open_strict(self._who())

    def confirm_check(self, own: OpenCheck) -> None:
        """Raises why it has ended, if it has."""
        with self._lock:
            self._checks.confirm(own, self._who())

    def drop_check(self, own: OpenCheck) -> None:
        with self._lock:
            self._checks.drop(own)

    def prompt_look(self, target: str, seconds: float, is_first: bool, own: OpenCheck | None = None) -> None:
        """The first of a check drops the looks of one that was never finished."""
        if complaint := self._complaint_about(target):
            raise GazeError(complaint)
        with self._lock:
            self._checks.prompt(own, self._who(), as_name(target), seconds, is_first)

    def finish_check(self, own: OpenCheck | None = None) -> Check:
        """Its times are the sitting's, or while nothing is being recorded the pipeline's."""
        with self._lock:
            recording = self._recording
            name = "after" if recording and recording.trials.has_had_one else "before"
            check = self._checks.finish(own, self._who(), name, is_recorded=recording is not None)
            if recording is None:
                return check
            recording.keep(check)
            return check.timed_from(recording.results.origin or 0.0)

    def _going(self) -> Recording:
        if self._recording is None:
            raise GazeError(NOT_RECORDING)
        return self._recording

    def _warning(self, complaint: str = "") -> str:
        return " | ".join(filter(None, (complaint, *map(str, self.problems))))

    def _complaint_about(self, target: str) -> str:
        known = self._stages.scene.target_names
        return "" if as_name(target) in known else f"there is no target `{target}`; there are {', '.join(known)}"

    def _who(self) -> Who:
        """By the lock, which also holds while the participant is away. Another process's shows only in its results."""
        if Stage.GAZE not in self._stages.stages:
            return self._who_in_results
        participant = self._stages.people.roster.participant
        person = participant.person
        return Who(participant.code, person.id if person else 0)

    def _follow_the_lock(self, result: Result) -> None:
        for person in result.people:
            if person.identity is Identity.PARTICIPANT:
                self._who_in_results = Who(person.participant, person.id)
            elif person.identity is Identity.NO_LOCK:
                self._who_in_results = Who("", person.id if person.primary else self._who_in_results.person)
