"""Third-party data that is taken from its maker's wheel on first use."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from nico_gaze.errors import GazeError

FOLDER_VARIABLE = "NICO_GAZE_MODELS"


def download_folder(chosen: Path | None = None) -> Path:
    return Path(chosen or os.environ.get(FOLDER_VARIABLE) or user_cache_path("nico_gaze")).expanduser()


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Wheel:
    requirement: str
    sha256: str
    platform: str = "any"  # chooses the one file that has this hash, whatever the computer is

    @contextmanager
    def open(self) -> Iterator[zipfile.ZipFile]:
        """Download the wheel and check its hash. pip knows the lab's mirror; nothing is installed or run."""
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "pip", "download", self.requirement, "--no-deps", "--only-binary", ":all:"]
            command += ["--platform", self.platform, "--python-version", "3.11", "--retries", "1", "--dest", folder]
            print(f"nico-gaze: downloading {self.requirement} for its data", file=sys.stderr)
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise GazeError(
                    f"{self.requirement}: download failed ({cause}). To work offline, copy a folder filled on "
                    f"another computer and name it in {FOLDER_VARIABLE}"
                )
            (path,) = Path(folder).iterdir()
            if sha256(path) != self.sha256:
                raise GazeError(f"{path.name}: the download does not match its pinned hash; try again")
            with zipfile.ZipFile(path) as archive:
                yield archive
