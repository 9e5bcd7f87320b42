"""Opens ROS 1 and ROS 2 bags, also as a killed recorder leaves them."""

import shutil
import struct
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.typesys.store import Typestore

from pd2t_ros.documents import read_yaml
from pd2t_ros.errors import InputError
from pd2t_ros.sources.frames import Damaged, files_in
from pd2t_ros.sources.message_types import first_typestore, typestore
from pd2t_ros.sources.recordings import BAG_FILES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MCAP, _ZSTD = b"\x89MCAP0\r\n", b"\x28\xb5\x2f\xfd"
_DATA_END, _FOOTER = 0x0F, 0x02


class Record(NamedTuple):
    topic: str
    nanoseconds: int  # when it was recorded
    message: Any  # None if it cannot be read


class Bag:
    """The storage files are read one by one, so metadata.yaml only has to vouch for them."""

    def __init__(self, path: Path) -> None:
        self.path = path = path.parent if path.name == "metadata.yaml" else path
        self._files = files_in(path, *BAG_FILES) if path.is_dir() else [path]
        self._files = [
            file
            for file in self._files
            if file.suffix != ".zstd" or file.with_suffix("") not in self._files
        ]
        self._types: Typestore = typestore()
        self._damage: list[str] = []
        self.topics: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        for reader in self._readers():
            for connection in reader.connections:
                self.topics[connection.topic] = connection.msgtype
                self.counts[connection.topic] = (
                    self.counts.get(connection.topic, 0) + connection.msgcount
                )
        if not self.topics and self._damage:
            raise InputError(self._damage[0])

    def choose(self, topic: str | None, kinds: Collection[str], what: str) -> str:
        """The named topic, or the only one of these kinds."""
        fitting = [name for name, kind in self.topics.items() if kind in kinds]
        fitting = [name for name in fitting if self.counts[name]] or fitting
        named = [name for name in fitting if topic is None or name.strip("/") == topic.strip("/")]
        if len(named) == 1:
            return named[0]
        if not fitting:
            raise InputError(
                f"{self.path} has no {what} topic; its topics are "
                f"{', '.join(sorted(self.topics)) or 'none'}"
            )
        problem = f"has no {what} topic {topic}" if topic else f"has several {what} topics"
        raise InputError(
            f"{self.path} {problem}; choose with --topic from {', '.join(sorted(fitting))}"
        )

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        self._damage = self._absent_files()
        for reader in self._readers():
            connections = [each for each in reader.connections if each.topic in topics]
            try:
                for connection, nanoseconds, raw in (
                    reader.messages(connections) if connections else ()
                ):
                    yield Record(
                        connection.topic,
                        nanoseconds,
                        self._message(reader, raw, connection.msgtype),
                    )
            except Exception as error:  # each storage and codec fails in its own way
                self._damage.append(f"{self.path} is truncated or damaged: {error}")
        if self._damage:
            raise Damaged(self._damage[0])

    def _message(self, reader: AnyReader, raw: bytes, kind: str) -> Any:
        try:
            return _deserialised(reader, zstd.decompress(raw) if raw[:4] == _ZSTD else raw, kind)
        except Exception as error:
            self._damage.append(f"{self.path} holds a damaged {kind}: {error}")
            return None

    def _absent_files(self) -> list[str]:
        try:
            listed = read_yaml(self.path / "metadata.yaml")["rosbag2_bagfile_information"][
                "relative_file_paths"
            ]
        except (InputError, KeyError, TypeError):
            return []
        names = {file.name.removesuffix(".zstd") for file in self._files}
        absent = [name for name in listed if Path(name).name.removesuffix(".zstd") not in names]
        return [f"{self.path} lacks its file {name}" for name in absent]

    def _readers(self) -> Iterator[AnyReader]:
        for file in self._files:
            with ExitStack() as stack:
                try:
                    whole = stack.enter_context(self._readable(file))
                    reader = stack.enter_context(AnyReader([whole], default_typestore=self._types))
                except Exception as error:
                    self._damage.append(f"{file} is not a bag that can be read: {error}")
                    continue
                yield reader

    @contextmanager
    def _readable(self, file: Path) -> Iterator[Path]:
        with TemporaryDirectory() as temporary:
            if file.suffix == ".zstd":
                with (
                    zstd.open(file, "rb") as packed,
                    Path(temporary, file.stem).open("wb") as unpacked,
                ):
                    shutil.copyfileobj(packed, unpacked)
                file = Path(temporary, file.stem)
            if file.suffix == ".mcap" and _close_mcap(
                file, closed := Path(temporary, "closed.mcap")
            ):
                self._damage.append(f"{file.name} in {self.path} is truncated")
                file = closed
            yield file


def _deserialised(reader: AnyReader, raw: bytes, kind: str) -> Any:
    try:
        return reader.deserialize(raw, kind)
    except Exception:
        if kind != "pd2t_ros/msg/Faces":
            raise
        return first_typestore().deserialize_cdr(raw, kind)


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
