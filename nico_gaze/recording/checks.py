"""A pipeline's checks of accuracy: the one that goes on, and whose the finished ones are."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from nico_gaze.attention.result import Result
from nico_gaze.errors import GazeError
from nico_gaze.recording.accuracy import AccuracyCheck
from nico_gaze.recording.layout import Check
from nico_gaze.recording.prompts import CHECK_LIFE
from nico_gaze.scene.rig import Rig

LONGEST_STALL = 2.0  # seconds without a frame, which end a prompted check
LONGEST_PAUSE = 10.0  # seconds after a look, from which a program counts as having given up its check
OTHER_PERSON = "the participant changed during the check; repeat it with one person who stays in view"
OTHER_LAB = "the lab or its objects have changed; repeat the check"
TOO_OLD = "the check is too long ago to be kept with a recording; repeat it"
NO_FRAMES = "the camera's pictures stopped; repeat the check when they are back"


class Who(NamedTuple):
    """A code alone is not enough: it may be moved to another face, or there may be none."""

    code: str = ""
    person: int = 0


@dataclass(eq=False)
class OpenCheck:
    who: Who
    lab: object
    looks: AccuracyCheck
    is_strict: bool  # whether it ends as soon as the participant changes or the frames stop
    busy_until: float = 0.0  # by the monotonic clock
    failure: str = ""


@dataclass
class FinishedCheck:
    check: Check  # with the pipeline's times
    lab: object
    finished_at: float  # by the monotonic clock
    is_kept: bool
    awaits_recording: bool


class Checks:
    """It has no lock of its own: the recorder's guards it."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._open: OpenCheck | None = None
        self._frame_time, self._frame_came_at = 0.0, time.monotonic()
        self.newest: dict[Who, FinishedCheck] = {}

    def see(self, result: Result, who: Who) -> None:
        self._watch(who)
        self._frame_time, self._frame_came_at = result.time, time.monotonic()
        if self._open:
            self._open.looks.see(result)

    def open_strict(self, who: Who) -> OpenCheck:
        if self._open and (self._open.is_strict or time.monotonic() < self._open.busy_until):
            raise GazeError("a check of accuracy is running already; wait for its end")
        if self._rig.workspace is None:
            raise GazeError("a check of accuracy needs a lab; set that up first")
        if not who.person:
            raise GazeError("nobody is in view; seat the participant first")
        return self._begin(who, is_strict=True)

    def prompt(self, own: OpenCheck | None, who: Who, target: str, seconds: float, is_first: bool) -> None:
        """Without `own`, the look belongs to the check that programs make through the services."""
        if own:
            self.confirm(own, who)
        elif is_first or self._open is None or self._open.is_strict:
            own = self._begin(who, is_strict=False)
        else:
            own = self._open
        own.looks.prompt(target, self._frame_time, seconds)
        own.busy_until = time.monotonic() + seconds + LONGEST_PAUSE

    def confirm(self, own: OpenCheck, who: Who) -> None:
        """Raises why it has ended, if it has."""
        self._watch(who)
        if own is not self._open:
            raise GazeError(own.failure)

    def finish(self, own: OpenCheck | None, who: Who, name: str, is_recorded: bool) -> Check:
        if own:
            self.confirm(own, who)
        elif self._open and not self._open.is_strict:
            own = self._open
        else:
            raise GazeError("no look has been prompted since the last check or trial")
        self._open = None
        check = own.looks.finish(name, who.code)
        if own.looks.people - {who.person}:
            raise GazeError(OTHER_PERSON)
        self.newest[who] = FinishedCheck(check, own.lab, time.monotonic(), is_recorded, not is_recorded)
        return check

    def drop(self, own: OpenCheck) -> None:
        if own is self._open:
            self._end("the check was cancelled")

    def see_trial(self) -> None:
        self._end("a trial started during the check; repeat it between trials")
        for finished in self.newest.values():
            finished.awaits_recording = False

    def see_stop(self) -> None:
        """Looks that a program left unfinished must not get into the next sitting's check."""
        if self._open and not self._open.is_strict:
            self._open = None

    def take_for_recording(self, who: Who) -> Check | None:
        """One that was made just before it. It is offered until a trial starts, so that a false start loses nothing."""
        finished = self.newest.get(who)
        if not (who.code and finished and finished.awaits_recording) or self.why_outdated(finished):
            return None
        finished.is_kept = True
        return finished.check

    def why_outdated(self, finished: FinishedCheck) -> str:
        """Empty while its figures hold."""
        if finished.lab != self._lab():
            return OTHER_LAB
        is_old = time.monotonic() - finished.finished_at > CHECK_LIFE
        return TOO_OLD if is_old and finished.awaits_recording and not finished.is_kept else ""

    def _lab(self) -> object:
        """All that a check's figures depend on."""
        workspace = self._rig.workspace
        places = workspace and (workspace.cameras, workspace.neck, workspace.things, workspace.robot)
        return places, dict(self._rig.calibrated)

    def _begin(self, who: Who, is_strict: bool) -> OpenCheck:
        self._end("another program started a check of its own")
        self._open = OpenCheck(who, self._lab(), AccuracyCheck(), is_strict)
        return self._open

    def _watch(self, who: Who) -> None:
        if self._open is None or not self._open.is_strict:
            return
        if who != self._open.who:
            self._end(OTHER_PERSON)
        elif self._open.lab != self._lab():
            self._end(OTHER_LAB)
        elif time.monotonic() - self._frame_came_at > LONGEST_STALL:
            self._end(NO_FRAMES)

    def _end(self, why: str) -> None:
        if self._open:
            self._open.failure, self._open = why, None
