"""Bags whose recorder was cut off. They have no index, so they are read from the start to where they break."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from mcap import records
from mcap.stream_reader import StreamReader
from natsort import natsorted
from rosbags import rosbag1, rosbag2
from rosbags.rosbag1.reader import Header, RecordType, decompressors, read_bytes, read_uint32
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.msg import normalize_msgtype
from rosbags.typesys.store import Typestore

MCAP_END = b"\x89MCAP0\r\n"


class Link(NamedTuple):
    topic: str
    msgtype: str
    msgcount: int = 0  # as the bag's index promises, and here there is none


Entry = tuple[Link, int, bytes]  # with the nanoseconds at which it was recorded


def _ros1_records(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = Header.read(file)
        data = read_bytes(file, read_uint32(file))
        if header.get_uint8("op") != RecordType.CHUNK:
            yield header, data
        elif data:  # the chunk that was being written says that it is empty, and its records follow it
            yield from _ros1_records(io.BytesIO(decompressors[header.get_string("compression")](data)))


def _ros1_entries(path: Path) -> Iterator[Entry]:
    links = {}
    with path.open("rb") as file:
        file.readline()
        for header, data in _ros1_records(file):
            if header.get_uint8("op") == RecordType.CONNECTION:
                about = Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))
                kind = normalize_msgtype(about.get_string("type"))
                links[header.get_uint32("conn")] = Link(header.get_string("topic"), kind)
            elif header.get_uint8("op") == RecordType.MSGDATA:
                yield links[header.get_uint32("conn")], header.get_time("time"), data


def _mcap_entries(path: Path) -> Iterator[Entry]:
    kinds, links = {}, {}
    with path.open("rb") as file:
        for record in StreamReader(file).records:
            if isinstance(record, records.Schema):
                kinds[record.id] = record.name
            elif isinstance(record, records.Channel):
                links[record.id] = Link(record.topic, kinds.get(record.schema_id, ""))
            elif isinstance(record, records.Message):
                yield links[record.channel_id], record.log_time, record.data


def _sqlite_entries(path: Path) -> Iterator[Entry]:
    with rosbag2.Reader(path) as reader:
        for link, nanoseconds, data in reader.messages():
            yield Link(link.topic, link.msgtype), nanoseconds, data


READERS = {".mcap": _mcap_entries, ".db3": _sqlite_entries}


def _parts(path: Path) -> list[Path]:
    return natsorted(file for file in path.iterdir() if file.suffix in READERS) if path.is_dir() else [path]


def is_unfinished(path: Path) -> bool:
    if path.is_dir():
        return not (path / "metadata.yaml").is_file() or any(map(is_unfinished, _parts(path)))
    if path.suffix == ".db3":
        return False
    if path.suffix == ".mcap":
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - len(MCAP_END), 0))
            return file.read() != MCAP_END
    try:
        with rosbag1.Reader(path):
            return False
    except rosbag1.ReaderError:
        return True


class UnfinishedBag:
    """Has what `bag_frames` needs of rosbags' `AnyReader`."""

    def __init__(self, path: Path, ros2_types: Typestore) -> None:
        self._parts, self._breaks = _parts(path), False
        is_ros2 = path.is_dir() or path.suffix in READERS
        self._deserialize = (
            ros2_types.deserialize_cdr if is_ros2 else get_typestore(Stores.ROS1_NOETIC).deserialize_ros1
        )
        links, first, last = set(), None, 0
        for link, last, _ in self._entries():
            links.add(link)
            first = last if first is None else first
        if first is None:
            raise ValueError("it holds no whole message")
        self.connections = sorted(links)
        lost = "whatever was being written when it stopped is lost" if self._breaks else "no message is cut short"
        self.loss = f"{path}: its recorder did not finish it; {(last - first) / 1e9:.1f} s are recovered, and {lost}"

    def messages(self, links: Collection[Link]) -> Iterator[Entry]:
        return (entry for entry in self._entries() if entry[0] in links)

    def deserialize(self, data: bytes, kind: str) -> Any:
        return self._deserialize(data, kind)

    def close(self) -> None:
        """Each reading opens and closes the files itself."""

    def _entries(self) -> Iterator[Entry]:
        for part in self._parts:
            try:
                yield from READERS.get(part.suffix, _ros1_entries)(part)
            except Exception:  # a torn record can fail in any way
                self._breaks = True
