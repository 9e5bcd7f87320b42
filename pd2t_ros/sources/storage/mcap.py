"""MCAP files, also with no end."""

import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rosbags.rosbag2.storage_mcap import McapReader, Schema

from pd2t_ros.sources.storage.channels import RosbagsStorage, Storage

_MCAP = b"\x89MCAP0\r\n"
_DATA_END, _FOOTER = 0x0F, 0x02


class _Schemas(dict[int, Schema]):
    """Blanks the encodings that rosbags does not know, for which it would refuse the file."""

    def __setitem__(self, key: int, schema: Schema) -> None:
        known = schema.encoding in ("ros2msg", "ros2idl", "omgidl")
        super().__setitem__(key, schema if known else Schema(key, schema.name, "", ""))


@contextmanager
def open_mcap(file: Path) -> Iterator[Storage]:
    with TemporaryDirectory() as temporary:
        truncated = _close_mcap(file, closed := Path(temporary, "closed.mcap"))
        reader = McapReader(closed if truncated else file)
        reader.schemas = _Schemas()
        reader.open()
        with closing(reader):
            yield RosbagsStorage(reader, truncated=truncated)


def _close_mcap(file: Path, closed: Path) -> bool:
    """If the file has no end, copy its whole records and give them one."""
    with file.open("rb") as source:
        size = source.seek(0, 2)
        source.seek(max(size - len(_MCAP), 0))
        if source.read() == _MCAP or (source.seek(0), source.read(len(_MCAP)))[1] != _MCAP:
            return False
        with closed.open("wb") as copy:
            copy.write(_MCAP)
            while len(head := source.read(9)) == 9:
                code, length = struct.unpack("<BQ", head)
                if code in (0, _DATA_END, _FOOTER) or source.tell() + length > size:
                    break
                copy.write(head + source.read(length))
            copy.write(struct.pack("<BQIBQQQI", _DATA_END, 4, 0, _FOOTER, 20, 0, 0, 0) + _MCAP)
    return True
