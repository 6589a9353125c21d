"""A bag's parts as one recording. It gives all that can be read, and keeps a note of what is lost."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import yaml

from nico_gaze.errors import GazeError
from nico_gaze.media.bag_files import parts_of, storage_of
from nico_gaze.media.bag_parts import Part, open_part
from nico_gaze.media.bag_records import Entry, Link

LONGEST_SPLIT = 60.0  # seconds between the end of one part and the start of the next


def _promises(folder: Path) -> tuple[list[str], int]:
    """The files and the number of messages that its metadata lists; none if that is missing or cut short."""
    try:
        about = yaml.safe_load((folder / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        return [str(name) for name in about["relative_file_paths"]], int(about["message_count"])
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return [], 0


def _check_one_recording(path: Path, parts: dict[str, Part | None]) -> None:
    """Files such as p_1.bag and p_2.bag are named like parts, but may be two people's recordings."""
    for (name, earlier), (next_name, later) in pairwise(parts.items()):
        if earlier and later and earlier.is_whole and earlier.counts.total() and later.counts.total():
            apart = abs(later.start - earlier.end) / 1e9
            if apart > LONGEST_SPLIT:
                raise GazeError(
                    f"{path}: holds several recordings ({name} and {next_name} are {apart:.0f} s apart); name one"
                )


def _in_short(faults: list[str]) -> str:
    if len(faults) > 3:
        return f"{faults[0]}, {faults[-1]}, and the {len(faults) - 2} parts between them are lost"
    return " and ".join(faults)


class BagReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._losses: dict[str, str] = {}
        listed, promised = _promises(path)
        with ExitStack() as opened:
            try:
                files = parts_of(path, listed) if path.is_dir() else {path.name: [path]}
                parts = {name: open_part(copies, opened) if copies else None for name, copies in files.items()}
            except (OSError, ValueError, sqlite3.Error) as error:
                raise GazeError(f"{path}: not a readable bag: {error}") from error
            self._parts = [part for part in parts.values() if part and part.counts.total()]
            if not self._parts:
                raise GazeError(f"{path}: not a readable bag: it holds no whole message")
            if not listed:
                _check_one_recording(path, parts)
            self._opened = opened.pop_all()
        self._start = self._parts[0].start
        self.connections = sorted({link for part in self._parts for link in part.counts})
        self._after_holes: list[Part] = []

        faults = self._faults(parts)
        if path.is_dir() and not listed and storage_of(Path(next(iter(files)))) != "bag":
            faults.insert(0, "it has no readable metadata.yaml, so its end may be missing")
        if (missing := promised - sum(part.counts.total() for part in self._parts)) > 0:
            faults.append(f"{missing} of its {promised} messages are lost")
        if faults:
            self.note("files", f"{', '.join(faults)}; {self._recovered():.1f} s are recovered")

    @property
    def loss(self) -> str:
        """All that is known so far to be lost, or nothing."""
        return f"{self._path}: {'; '.join(self._losses.values())}" if self._losses else ""

    def note(self, kind: str, loss: str) -> None:
        """Only the first of each kind is kept."""
        self._losses.setdefault(kind, loss)

    def since_start(self, recorded: float) -> str:
        return f"{max(recorded - self._start / 1e9, 0):.1f} s"

    def entries(self, links: Collection[Link]) -> Iterator[Entry | None]:
        """In the order of their recording, with None where a stretch is lost."""
        wanted = set(links)
        for part in self._parts:
            if part in self._after_holes:
                yield None
            unread = Counter({link: part.counts[link] for link in wanted})
            for entry in part.entries(wanted):
                unread[entry[0]] -= 1
                yield entry
            for link, count in (+unread).items():
                span = f"between {self.since_start(part.start / 1e9)} and {self.since_start(part.end / 1e9)}"
                self.note(f"{link.topic} {span}", f"{count} messages on {link.topic} are lost to damage {span}")

    def close(self) -> None:
        self._opened.close()

    def _faults(self, parts: dict[str, Part | None]) -> list[str]:
        """Names each part that is missing or broken, and marks the parts that follow such a hole."""
        faults: list[str] = []
        hole: list[str] = []
        read_to = None
        for name, part in parts.items():
            if part in self._parts:
                if hole:
                    when = "the start is lost, so all times count from a later frame"
                    if read_to:
                        when = f"from {self.since_start(read_to / 1e9)} to {self.since_start(part.start / 1e9)}"
                    faults.append(f"{_in_short(hole)} ({when})")
                    self._after_holes.append(part)
                hole, read_to = [], part.end
            if part is None:
                hole.append(f"{name} is missing")
            elif not part.is_whole:
                hole.append(f"{name} is cut short or damaged")
        if hole:
            faults.append(f"{_in_short(hole)} (nothing after {self.since_start(self._parts[-1].end / 1e9)})")
        return faults

    def _recovered(self) -> float:
        nanoseconds = sum(part.end - part.start for part in self._parts)
        for earlier, later in pairwise(self._parts):
            if later not in self._after_holes:
                nanoseconds += max(later.start - earlier.end, 0)
        return nanoseconds / 1e9
