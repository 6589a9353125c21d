"""An input as the console takes it: a recording at its own speed, and a camera that is waited for when it is lost."""

import time
from collections.abc import Iterator
from contextlib import suppress

from nico_gaze.cli.common.inputs import is_images, is_live, process_input
from nico_gaze.cli.common.options import Input
from nico_gaze.cli.common.recording import Moment
from nico_gaze.errors import GazeError
from nico_gaze.pipeline import GazePipeline

RETRY = 1.0  # seconds between two tries to open a camera
MOST_BEHIND = 0.25  # seconds that are caught up; after a longer hold-up, it goes on from there
ENDED = "The recording has been played to its end. Start the console again to see it anew."
PLAYED_AGAIN = "The input is a file, and is played again from its start here."


class Player:
    def __init__(self, given: Input, pipeline: GazePipeline, loop: bool) -> None:
        self._given, self._pipeline, self._loop = given, pipeline, loop
        self.silence = ""  # why it gives nothing now

    def moments(self) -> Iterator[Moment]:
        return self._watched() if is_live(self._given.input) else _at_own_speed(self._played())

    def _watched(self) -> Iterator[Moment]:
        said: set[str] = set()
        while True:
            try:
                for moment in process_input(self._given, self._pipeline, stills=False, said=said):
                    self.silence = ""
                    yield moment
            except GazeError as error:
                self.silence = str(error)
            time.sleep(RETRY)

    def _played(self) -> Iterator[Moment]:
        said: set[str] = set()
        while True:
            moment = None
            for moment in process_input(self._given, self._pipeline, stills=False, said=said):
                yield moment
            if moment is None:
                raise GazeError(f"{self._given.input}: holds no frames")
            if not self._loop:
                self.silence = ENDED
                return
            self._pipeline.rig.rewind()
            if self._pipeline.recorder.folder and not is_images(self._given.input):
                with suppress(GazeError):  # it has just been stopped
                    self._pipeline.recorder.add_note(PLAYED_AGAIN)


def _at_own_speed(moments: Iterator[Moment]) -> Iterator[Moment]:
    origin = -float("inf")  # the clock's reading at the results' time 0
    for moment in moments:
        yield moment
        _, _, result = moment
        now = time.monotonic()
        if now - (origin + result.time) > MOST_BEHIND:
            origin = now - result.time
        time.sleep(max(origin + result.time - now, 0))
