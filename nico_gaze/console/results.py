"""A study's folder as the console shows it: its sittings, and the report that `nico-gaze study` makes of them."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nico_gaze.analysis.columns import key_of
from nico_gaze.analysis.tables import FIGURE_FILES, FILES, OUTPUT, PROVENANCE, REPORT
from nico_gaze.errors import GazeError
from nico_gaze.recording.sitting import digest_of_sittings, files_of, find_sittings, read_sitting

CONDITION = "condition"
LAST_LINES = 4
# A process group, so that its workers end with it. In a session of its own, Linux would ignore its low priority.
COMMAND = "import os; os.setpgid(0, 0); os.nice(19); from nico_gaze.cli.main import main; main()"
PACKAGE_PARENT = Path(__file__).parents[2]  # Python started there imports this very package, however it was installed


@dataclass(frozen=True)
class SittingRow:
    name: str  # relative to the study's folder
    started: str = ""  # ISO 8601; empty if it cannot be read
    seconds: float | None = None  # from its first frame to its last; None without a frame
    participants: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    trials: int = 0
    notes: int = 0
    has_video: bool = False
    has_ended: bool = False  # false if it broke off, or still goes on
    problem: str = ""


@dataclass(frozen=True)
class ReportStatus:
    is_running: bool
    exists: bool
    is_outdated: bool  # whether the sittings have changed since it was made
    message: str  # the command's last words
    has_failed: bool = False  # there may be a report all the same, of the sittings that could be read


@dataclass(frozen=True)
class _Read:
    row: SittingRow
    files: object  # as they were before it was read
    moment: float  # of its start


def _read(path: Path, name: str, files: object) -> _Read:
    try:
        sitting = read_sitting(path)
    except GazeError as error:
        return _Read(SittingRow(name, problem=str(error)), files, os.path.getmtime(path))
    seconds, problem = None, ""
    try:
        seconds = sitting.read_last_time()
    except GazeError as error:
        problem = str(error)
    labels = [label for trial in sitting.trials for label in trial.labels.items()]
    row = SittingRow(
        name=name,
        started=sitting.started.isoformat(timespec="seconds"),
        seconds=seconds,
        participants=sorted(sitting.codes),
        conditions=sorted({value for label, value in labels if value and key_of(label) == CONDITION}),
        trials=len(sitting.trials),
        notes=len(sitting.notes),
        has_video=bool(sitting.videos),
        has_ended=sitting.has_ended,
        problem=problem,
    )
    return _Read(row, files, sitting.started.timestamp())


def _last_words(output: str) -> str:
    lines = [line.removeprefix("nico-gaze: ") for line in output.splitlines() if line.strip()]
    return "\n".join(lines[-1 if "Traceback (most recent call last)" in output else -LAST_LINES :])


class Results:
    """Its methods may be called from any thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(folder).expanduser().absolute()
        self._output = self._folder / OUTPUT
        self._known: dict[Path, _Read] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._process: subprocess.Popen[str] | None = None
        self._outcome = "", False  # the message, and whether it is a failure's
        self._is_closed = False

    def sittings(self) -> list[SittingRow]:
        """The newest first. Only those whose files have changed are read again."""
        return [one.row for one in self._read_all()]

    @property
    def report(self) -> ReportStatus:
        is_running = self._is_running()
        message, has_failed = self._outcome
        exists = self._find(REPORT) is not None
        return ReportStatus(is_running, exists, exists and self._is_outdated(), message, has_failed)

    def make_report(self) -> None:
        """Returns at once; `report` tells how it goes."""
        with self._lock:
            if self._is_closed:
                raise GazeError("the console is closing")
            if self._is_running():
                raise GazeError("the report is being made already; wait for it")
            self._outcome = "", False
            self._thread = threading.Thread(target=self._make, name="report", daemon=True)
            self._thread.start()

    def report_file(self, name: str) -> Path:
        if path := self._find(name):
            return path
        raise GazeError("the report has no such file; make the report first")

    def close(self) -> None:
        """Stops a report that is being made. Each of its files is whole, and `report` then says that it is outdated."""
        with self._lock:
            self._is_closed = True
            if self._process and self._process.poll() is None:
                self._process.kill()  # it may not have its own group yet
                with suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        if self._thread:
            self._thread.join()

    def _is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def _read_all(self) -> list[_Read]:
        known = {}
        for path in find_sittings(self._folder):
            with suppress(FileNotFoundError):  # it has just been moved away
                earlier, files = self._known.get(path), files_of(path)
                is_same = earlier is not None and earlier.files == files
                name = os.fsencode(path.relative_to(self._folder)).decode(errors="replace")
                known[path] = earlier if earlier and is_same else _read(path, name, files)
        self._known = known
        return sorted(known.values(), key=lambda one: one.moment, reverse=True)

    def _find(self, name: str) -> Path | None:
        if name not in (*FILES, *FIGURE_FILES, PROVENANCE) or not os.path.isfile(self._output / PROVENANCE):
            return None
        path = self._folder.resolve() / OUTPUT / name
        return path if os.path.isfile(path) and path.resolve() == path else None

    def _is_outdated(self) -> bool:
        provenance, report = self._output / PROVENANCE, self._output / REPORT
        try:
            was_finished = provenance.stat().st_mtime_ns <= report.stat().st_mtime_ns
            return not was_finished or json.loads(provenance.read_bytes())["sittings"] != digest_of_sittings(
                self._folder
            )
        except (OSError, ValueError, LookupError, TypeError):
            return True

    def _make(self) -> None:
        sittings = self._read_all()
        if not sittings:
            self._outcome = f"nothing has been recorded in {self._folder} yet", True
            return
        by = ["--by", CONDITION] if any(one.row.conditions for one in sittings) else []
        try:
            self._outcome = self._run("study", str(self._folder), "--jobs", "1", *by)
        except OSError as error:
            self._outcome = f"the report could not be started: {error.strerror}", True

    def _run(self, *arguments: str) -> tuple[str, bool]:
        with self._lock:
            if self._is_closed:
                return "", False
            process = self._process = subprocess.Popen(
                [sys.executable, "-c", COMMAND, *arguments],
                cwd=PACKAGE_PARENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
            )
        said, complained = process.communicate()
        if process.returncode < 0:
            return "the report was stopped before its end; make it again", True
        return _last_words(complained if process.returncode else said), bool(process.returncode)
