"""One file of a bag, whole or not."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2

from nico_gaze.media.bag_files import storage_of
from nico_gaze.media.bag_records import Entry, Link, mcap_entries, ros1_entries

LONGEST_DAMAGE = 2000  # unreadable rows in a row, after which a database is taken to end
ROWS_AT_A_TIME = 10_000
PACKED_BLOCK = 2**14  # bytes to unpack at a time


class Part:
    """Its subclasses know what they hold as soon as they are open."""

    def __init__(self) -> None:
        self.counts: Counter[Link] = Counter()
        self.start = self.end = 0  # nanoseconds
        self.is_whole = True

    def entries(self, links: Collection[Link]) -> Iterator[Entry]:
        """All that can be read. Whether that was all, `counts` tells."""
        raise NotImplementedError

    def _survey(self, links: Iterable[Link], times: Sequence[int]) -> None:
        """Both have an entry for each message."""
        self.counts.update(links)
        self.start, self.end = min(times, default=0), max(times, default=0)


class _Unindexed(Part):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file
        messages = [(link, time) for link, time, _ in _scan(file)]
        self._survey([link for link, _ in messages], [time for _, time in messages])
        self.is_whole = False

    def entries(self, links: Collection[Link]) -> Iterator[Entry]:
        return (entry for entry in _scan(self._file) if entry[0] in links)


def _scan(file: Path) -> Iterator[Entry]:
    return mcap_entries(file) if storage_of(file) == "mcap" else ros1_entries(file)


class _Indexed(Part):
    """A finished MCAP or ROS 1 file."""

    def __init__(self, file: Path, opened: ExitStack) -> None:
        super().__init__()
        is_ros1 = storage_of(file) == "bag"
        self._file = file
        self._reader: Any = rosbag1.Reader(file) if is_ros1 else rosbag2.Reader(file)
        opened.enter_context(self._reader)
        self._links = {}
        for connection in self._reader.connections:
            link = Link(connection.topic, connection.msgtype, is_ros1, connection.msgdef.data)
            self._links[connection.id] = link
            self.counts[link] += connection.msgcount
        self.start, self.end = self._reader.start_time, self._reader.end_time

    def entries(self, links: Collection[Link]) -> Iterator[Entry]:
        connections = [connection for connection in self._reader.connections if self._links[connection.id] in links]
        last = -1
        try:
            for connection, last, data in self._reader.messages(connections) if connections else ():
                yield self._links[connection.id], last, data
        except Exception:  # damage can fail in any way, and the index's reader cannot step over it
            yield from (entry for entry in _scan(self._file) if entry[0] in links and entry[1] > last)


class _Database(Part):
    """A missing page costs only its own messages."""

    def __init__(self, file: Path, opened: ExitStack) -> None:
        super().__init__()
        self._rows: list[tuple[int, int, Link]] = []  # each message's time, id and link
        self._database = opened.enter_context(closing(_connect(file, opened)))
        try:
            self._database.execute("PRAGMA writable_schema = ON")  # or it refuses a file that is cut short
            links = self._links()
            self._rows = sorted((time, id, links[topic]) for id, topic, time in self._index() if topic in links)
            with file.open("rb") as content:
                header = content.read(32)
        except (sqlite3.Error, UnicodeDecodeError):
            self.is_whole = False
            return
        page_size, pages = int.from_bytes(header[16:18], "big"), int.from_bytes(header[28:32], "big")
        if not self.is_whole or file.stat().st_size < page_size * pages:
            self.is_whole = False
            self._rows = [row for row in self._rows if self._data(row[1]) is not None]
        self._survey([link for _, _, link in self._rows], [time for time, _, _ in self._rows])
        self.counts.update(dict.fromkeys(links.values(), 0))  # a topic that stayed silent is still one of its topics

    def entries(self, links: Collection[Link]) -> Iterator[Entry]:
        for time, id, link in self._rows:
            if link in links and (data := self._data(id)) is not None:
                yield link, time, data

    def _links(self) -> dict[int, Link]:
        definitions = {}
        with suppress(sqlite3.Error):  # Humble keeps none
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
            definitions = dict(self._database.execute(query))
        topics = self._database.execute("SELECT id, name, type FROM topics")
        return {id: Link(str(name), str(kind), False, definitions.get(kind, "")) for id, name, kind in topics}

    def _index(self) -> Iterator[tuple[int, int, int]]:
        """Each message's id, topic and time. Where a query fails, rows are asked for singly, to lose no good one."""
        query = "SELECT id, topic_id, IFNULL(CAST(timestamp AS INTEGER), 0) FROM messages WHERE id >= ? ORDER BY id"
        next_id = failures = 0
        while failures < LONGEST_DAMAGE:
            limit = ROWS_AT_A_TIME if self.is_whole else 1
            try:
                rows = self._database.execute(f"{query} LIMIT {limit}", [next_id]).fetchall()
            except sqlite3.DatabaseError:
                if not self.is_whole:
                    next_id, failures = next_id + 1, failures + 1
                self.is_whole = False
                continue
            if not rows:
                return
            next_id, failures = max(rows[-1][0], next_id) + 1, 0
            yield from rows

    def _data(self, id: int) -> bytes | None:
        with suppress(sqlite3.DatabaseError):
            for (data,) in self._database.execute("SELECT data FROM messages WHERE id = ?", [id]):
                return data
        return None


def _scratch_folder(opened: ExitStack) -> Path:
    return Path(opened.enter_context(TemporaryDirectory()))


def _connect(file: Path, opened: ExitStack) -> sqlite3.Connection:
    """A recorder that was cut off may leave its last messages in a log, which SQLite reads only if it may write."""
    beside = (file.with_name(file.name + ending) for ending in ("-wal", "-journal"))
    logs = [log for log in beside if log.is_file() and log.stat().st_size]
    address = f"{file.resolve().as_uri()}?immutable=1"
    if logs:
        folder = _scratch_folder(opened)
        for original in (file, *logs):
            shutil.copyfile(original, folder / original.name)
        address = (folder / file.name).as_uri()
    return sqlite3.connect(address, uri=True, check_same_thread=False)


def _unpack(file: Path, opened: ExitStack) -> Path:
    """As far as it goes. What is left is a file that is cut short."""
    unpacked = _scratch_folder(opened) / file.stem
    stream = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
    with file.open("rb") as source, unpacked.open("wb") as target, suppress(zstandard.ZstdError):
        while block := source.read(PACKED_BLOCK):
            target.write(stream.decompress(block))
    return unpacked


def open_part(copies: Iterable[Path], opened: ExitStack) -> Part:
    """Of two copies, one was being packed or unpacked when its program stopped. The longer is the whole one."""
    files = [_unpack(file, opened) if file.suffix.lower() == ".zstd" else file for file in copies]
    file = max(files, key=lambda file: file.stat().st_size)
    if storage_of(file) == "db3":
        return _Database(file, opened)
    try:
        return _Indexed(file, opened)
    except Exception:  # a missing or damaged index can fail in any way
        return _Unindexed(file)
