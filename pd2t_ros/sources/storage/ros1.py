"""ROS 1 bags, also without the index that a recorder writes last."""

import bz2
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from lz4.frame import LZ4FrameDecompressor  # type: ignore[import-untyped]
from rosbags.rosbag1 import Reader, ReaderError
from rosbags.rosbag1.reader import Header, RecordType, normalize, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

from pd2t_ros.sources.storage.channels import Channel, Messages, RosbagsStorage, Storage

_MAGIC = b"#ROSBAG V2.0\n"
_DECOMPRESSORS = {"bz2": bz2.BZ2Decompressor, "lz4": LZ4FrameDecompressor}
_LARGEST_OPEN_CHUNK = 2**28  # bytes; a recorder closes a chunk at 768 kB, or after one message


@contextmanager
def open_ros1(file: Path) -> Iterator[Storage]:
    reader = Reader(file)
    try:
        reader.open()
    except Exception:  # a missing or cut index fails in many ways
        with file.open("rb") as source:
            if source.read(len(_MAGIC)) != _MAGIC:
                raise
    else:
        with closing(reader):
            yield RosbagsStorage(reader, ros1=True)
        return
    yield _Unindexed(file)


class _Unindexed:
    """Read from its start, up to the first record that is not whole."""

    truncated = True

    def __init__(self, file: Path) -> None:
        self._file = file

    def counts(self) -> Counter[Channel]:
        return Counter(channel for channel, _, _ in self._all())

    def messages(self, topics: Collection[str]) -> Messages:
        return (message for message in self._all() if message[0].topic in topics)

    def _all(self) -> Messages:
        channels = {}
        # The decompressors raise OSError and RuntimeError.
        failures = ReaderError, KeyError, ValueError, OSError, RuntimeError
        with self._file.open("rb") as source, suppress(*failures):
            source.seek(len(_MAGIC))
            for header, data in _records(source):
                if header.get_uint8("op") == RecordType.CONNECTION:
                    channels[header["conn"]] = _channel(header, data)
                elif header.get_uint8("op") == RecordType.MSGDATA:
                    yield channels[header["conn"]], header.get_time("time"), data


def _records(source: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    """With the records of each chunk in its place."""
    start = source.tell()
    end = source.seek(0, 2)
    source.seek(start)
    while source.tell() < end:
        header, length = Header.read(source), read_uint32(source)
        if header.get_uint8("op") != RecordType.CHUNK:
            if source.tell() + length > end:
                return
            yield header, read_bytes(source, length)
        elif (compression := header.get_string("compression")) != "none":
            # The chunk that was being written still has a length of 0.
            packed = source.read(min(length or _LARGEST_OPEN_CHUNK, end - source.tell()))
            yield from _records(BytesIO(_DECOMPRESSORS[compression]().decompress(packed)))


def _channel(header: Header, data: bytes) -> Channel:
    fields = Header.read(BytesIO(len(data).to_bytes(4, "little") + data))
    return Channel(
        normalize(header.get_string("topic")),
        normalize_msgtype(fields.get_string("type")),
        fields["message_definition"].decode(errors="replace"),
        ros1=True,
    )
