"""A check of accuracy that gives its own prompts, for an experimenter to read out."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError

from nico_gaze.errors import GazeError
from nico_gaze.recording.accuracy import check_look_time
from nico_gaze.recording.checks import FinishedCheck, OpenCheck
from nico_gaze.recording.layout import TOO_FEW_LOOKS
from nico_gaze.recording.prompts import LOOK_TIME, targets_of_check
from nico_gaze.recording.recorder import Recorder
from nico_gaze.recording.status import CheckStatus, Prompt
from nico_gaze.scene.scene import Scene

POLL = 0.02  # seconds


class PromptedCheck:
    """It runs on a thread of its own, whoever watches. Its methods may be called from any thread."""

    def __init__(self, recorder: Recorder, scene: Scene) -> None:
        self._recorder, self._scene = recorder, scene
        self._prompt: Prompt | None = None
        self._failure = "", 0.0  # and when, by the monotonic clock
        self._thread: threading.Thread | None = None
        self._is_cancelled, self._switching = threading.Event(), threading.Lock()

    @property
    def status(self) -> CheckStatus:
        prompt = self._prompt  # first, because it is cleared only once the outcome is there
        newest = self._recorder.newest_check
        failure = "" if prompt else self._newest_failure(newest)
        if newest and (outdated := self._recorder.why_outdated(newest)):
            return CheckStatus(prompt, None, False, "" if prompt else failure or outdated)
        if newest and newest.check.has_enough_looks:
            return CheckStatus(prompt, newest.check, newest.is_kept, failure)
        return CheckStatus(prompt, None, False, failure)

    def start(self, seconds: float = LOOK_TIME) -> None:
        """Each target is shown for half of `seconds`, and then measured for `seconds`."""
        check_look_time(seconds)
        with self._switching:
            own = self._recorder.open_check()
            self._join()  # an earlier one has ended, but its thread may not have noticed yet
            targets = targets_of_check(self._scene.objects.names)
            self._prompt, self._failure = Prompt(targets[0], 1, len(targets), False), ("", 0.0)
            self._thread = threading.Thread(target=self._run, args=(own, targets, seconds), name="check", daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        """It leaves neither figures nor a failure."""
        with self._switching:
            self._join()

    def close(self) -> None:
        self.cancel()

    def _join(self) -> None:
        self._is_cancelled.set()
        if self._thread:
            self._thread.join()
        self._is_cancelled.clear()

    def _newest_failure(self, newest: FinishedCheck | None) -> str:
        failure, failed_at = self._failure
        if newest is None or newest.finished_at < failed_at:
            return failure
        return "" if newest.check.has_enough_looks else f"{newest.check.looks_seen}: {TOO_FEW_LOOKS}"

    def _run(self, own: OpenCheck, targets: Sequence[str], seconds: float) -> None:
        try:
            for number, target in enumerate(targets, 1):
                self._prompt = Prompt(target, number, len(targets), False)
                self._pause(own, seconds / 2)
                self._recorder.prompt_look(target, seconds, False, own)
                self._prompt = Prompt(target, number, len(targets), True)
                self._wait(own, lambda: own.looks.is_look_over)  # by the frames, so that none ends without them
            self._recorder.finish_check(own)
        except GazeError as error:
            self._failure = str(error), time.monotonic()
        except CancelledError:
            pass
        finally:
            self._recorder.drop_check(own)
            self._prompt = None

    def _pause(self, own: OpenCheck, seconds: float) -> None:
        end = time.monotonic() + seconds
        self._wait(own, lambda: time.monotonic() >= end)

    def _wait(self, own: OpenCheck, is_over: Callable[[], bool]) -> None:
        while not is_over():
            if self._is_cancelled.wait(POLL):
                raise CancelledError
            self._recorder.confirm_check(own)
