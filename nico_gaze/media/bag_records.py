"""MCAP and ROS 1 files, read from the start without their index, which a cut or damaged file lacks."""

import bz2
import io
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Schema
from rosbags.rosbag1.reader import Header, RecordType, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

MCAP_MAGIC = b"\x89MCAP0\r\n"
MCAP_RECORD = struct.Struct("<BQ")  # its opcode and length
MCAP_CHUNK = struct.Struct("<28xI")  # the length of its compression's name
MCAP_MESSAGE = struct.Struct("<H4xQ8x")  # its channel, and the time at which it was recorded
LONGEST_RECORD = 2**30  # bytes; a greater length is damage
# Each gives the start of a stream whose end is missing.
DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": lambda: zstandard.ZstdDecompressor().decompressobj(),
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


class Link(NamedTuple):
    """A topic with its type."""

    topic: str
    msgtype: str
    is_ros1: bool = False
    definition: str = ""  # as .msg or IDL text, if the bag holds it


Entry = tuple[Link, int, bytes]  # a message, with the nanoseconds at which it was recorded


def _chunk(data: bytes, compression: str) -> BinaryIO:
    return io.BytesIO(data if compression in ("", "none") else DECOMPRESSORS[compression]().decompress(data))


def _ros1_records(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    """Up to the first damage. Damage within a chunk costs only the rest of that chunk."""
    with suppress(Exception):  # a torn record can fail in any way
        while True:
            header, length = Header.read(file), read_uint32(file)
            if header.get_uint8("op") != RecordType.CHUNK:
                yield header, read_bytes(file, length)
                continue
            compression = header.get_string("compression")
            # The chunk that was being written says that it is empty. Its content follows it, to the end of the file.
            data = file.read(length if length or compression == "none" else LONGEST_RECORD)
            with suppress(Exception):
                yield from _ros1_records(_chunk(data, compression))


def ros1_entries(path: Path) -> Iterator[Entry]:
    links = {}
    with path.open("rb") as file:
        file.readline(100)  # the format's name and version
        for header, data in _ros1_records(file):
            with suppress(Exception):
                if header.get_uint8("op") == RecordType.CONNECTION:
                    about = Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))
                    kind, definition = (
                        normalize_msgtype(about.get_string("type")),
                        about.get_string("message_definition"),
                    )
                    links[header.get_uint32("conn")] = Link(header.get_string("topic"), kind, True, definition)
                elif header.get_uint8("op") == RecordType.MSGDATA:
                    yield links[header.get_uint32("conn")], header.get_time("time"), data


def _mcap_records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Up to the first damage. Damage within a chunk costs only the rest of that chunk."""
    while len(head := file.read(MCAP_RECORD.size)) == MCAP_RECORD.size:
        opcode, length = MCAP_RECORD.unpack(head)
        if opcode == 0 or length > LONGEST_RECORD:
            return
        body = file.read(length)
        if opcode == Opcode.CHUNK:
            with suppress(Exception):  # each decompressor has errors of its own
                name_end = MCAP_CHUNK.size + MCAP_CHUNK.unpack_from(body)[0]
                compression = body[MCAP_CHUNK.size : name_end].decode()
                yield from _mcap_records(_chunk(body[name_end + 8 :], compression))  # after the content's length
        elif len(body) == length:
            yield opcode, body


def mcap_entries(path: Path) -> Iterator[Entry]:
    schemas, links = {}, {}
    with path.open("rb") as file:
        file.read(len(MCAP_MAGIC))
        for opcode, body in _mcap_records(file):
            with suppress(Exception):  # a torn record can fail in any way
                if opcode == Opcode.SCHEMA:
                    schema = Schema.read(ReadDataStream(io.BytesIO(body)))
                    schemas[schema.id] = schema
                elif opcode == Opcode.CHANNEL:
                    channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                    schema = schemas[channel.schema_id]
                    is_ros1 = channel.message_encoding == "ros1"
                    links[channel.id] = Link(
                        channel.topic, normalize_msgtype(schema.name), is_ros1, schema.data.decode()
                    )
                elif opcode == Opcode.MESSAGE:
                    channel_id, nanoseconds = MCAP_MESSAGE.unpack_from(body)
                    yield links[channel_id], nanoseconds, body[MCAP_MESSAGE.size :]
