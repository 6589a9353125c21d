"""The console of one pipeline."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.console.controls import Controls
from nico_gaze.console.host import Host
from nico_gaze.console.server import Server
from nico_gaze.console.state import state_of
from nico_gaze.console.views import Json
from nico_gaze.defaults import CONSOLE_PORT, NEW_LAB, RECORDINGS
from nico_gaze.monitoring.monitor import Monitor

if TYPE_CHECKING:
    from nico_gaze.pipeline import GazePipeline

WATCHED_FOR = 3.0  # seconds after a page's last request


class Console:
    """It serves from its making until `close`. Open its `address` in a browser."""

    def __init__(self, host: Host, port: int, recordings: Path | str, new_lab: Path | str) -> None:
        """`new_lab` is where a lab is saved, unless the pipeline has a lab's folder already."""
        self._host, self._monitor = host, Monitor()
        self._asked, self._recorded_code = -WATCHED_FOR, ""
        folders = (Path(folder).expanduser().absolute() for folder in (recordings, new_lab))
        self._controls = Controls(host, self._monitor, *folders)
        self._server = Server(port, self._controls, self._state)
        self.address = self._server.address

    @classmethod
    def of(
        cls,
        pipeline: "GazePipeline",
        port: int = CONSOLE_PORT,
        recordings: Path | str = RECORDINGS,
        new_lab: Path | str = NEW_LAB,
        silence: Callable[[], str] = str,
        played: str = "",
    ) -> "Console":
        """It shows whatever the pipeline is given from now on."""
        host = Host(pipeline, pipeline.recorder, pipeline.people, pipeline, silence, played)
        console = cls(host, port, recordings, new_lab)
        pipeline.watchers.append(console.see)
        return console

    @property
    def wants_pictures(self) -> bool:
        return time.monotonic() - self._asked < WATCHED_FOR

    def see(self, result: Result, capture: Capture | None) -> None:
        self._monitor.see(result, capture)
        if capture:
            self._controls.setup.see(capture)
        if self._host.recorder.folder:
            self._recorded_code = self._host.recorder.participant

    def close(self) -> None:
        """A recording goes on."""
        self._server.close()
        for job in (self._controls.setup, self._controls.check, self._controls.results):
            job.close()

    def __enter__(self) -> "Console":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _state(self, with_picture: bool) -> Json:
        self._asked = time.monotonic()
        return state_of(self._host, self._controls, self._monitor.snapshot(), self._recorded_code, with_picture)
