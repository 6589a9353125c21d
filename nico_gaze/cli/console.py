"""`nico-gaze console`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Suppress, arg

from nico_gaze.cli import run
from nico_gaze.cli.common.inputs import is_live
from nico_gaze.cli.common.options import MaybeFolder, Setup
from nico_gaze.cli.common.playing import Player
from nico_gaze.cli.common.recording import with_ends
from nico_gaze.console.console import Console
from nico_gaze.defaults import CONSOLE_PORT, NEW_LAB, RECORDINGS
from nico_gaze.errors import GazeError
from nico_gaze.labs import is_to_be_made
from nico_gaze.pipeline import GazePipeline
from nico_gaze.recording.sitting import is_sitting

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal all end it in order. A second Ctrl-C must not cut a recording's end off."""

    def stop(*_: object) -> None:
        for number in STOPS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    earlier = {number: signal.signal(number, stop) for number in STOPS}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@dataclass(kw_only=True)
class SetupOrNone(Setup):
    """The files that describe your robot. A lab that does not exist yet is made under Set-up."""

    new_lab: Suppress[Path] = Path(NEW_LAB)

    def __post_init__(self) -> None:
        if self.lab and is_to_be_made(self.lab):
            self.new_lab = self.lab
            self.lab = None
        super().__post_init__()


@dataclass(kw_only=True)
class Command(run.Command):
    setup: SetupOrNone
    output: Annotated[Path | None, arg(metavar="FILE")] = None
    """.jsonl or .csv"""
    port: int = CONSOLE_PORT
    """On this computer; 0 takes any that is free"""
    recordings: MaybeFolder = None
    """The study's folder, which Record writes into; by default that of --record, or ./recordings"""
    loop: bool = True
    """Play a recording again at its end, unless files are written from it"""

    def run(self) -> None:
        self.settings.live = True
        with _until_stopped(), closing(self._open()) as pipeline:
            self._serve(pipeline)

    def _serve(self, pipeline: GazePipeline) -> None:
        source = self.given.input
        writes_files = any((self.output, self.overlay, self.summary, self.save_profile, self.record))
        player = Player(self.given, pipeline, self.loop and not writes_files and not is_sitting(Path(source)))
        recordings = self.recordings or self.record or RECORDINGS
        played = "" if is_live(source) else Path(source).absolute().name
        with Console.of(pipeline, self.port, recordings, self.setup.new_lab, lambda: player.silence, played) as console:
            print(f"Open the console at {console.address}\nCtrl-C ends it.", flush=True)
            self._process(pipeline, with_ends(player.moments(), pipeline, is_live(source)), prints=False)
            if not is_live(source):
                pipeline.recorder.close()
                threading.Event().wait()  # the page still shows the results

    def _check(self) -> None:
        if self.stills or self.settings.second_pass:
            raise GazeError("the console shows what is known as the frames come, so not --stills or --second-pass")
        super()._check()
