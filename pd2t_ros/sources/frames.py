"""What every kind of recording gives."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face


class Frame(NamedTuple):
    number: int  # from 1, counted from the recording's start whatever part is read
    seconds: float
    image: np.ndarray
    stamp: int | None = None  # a bag's, in nanoseconds
    frame_id: str = "camera_optical_frame"
    camera: Camera | None = None
    file: str = ""  # the picture's name, in a folder of frames


Tracked = Iterator[tuple[Frame, list[Face]]]


class Part(NamedTuple):
    """Which frames to read."""

    start: float = 0.0
    end: float = math.inf
    topic: str | None = None
    rate: float = 30.0  # of pictures, which have no times
    rectified: str = "auto"  # the setting, for a bag's CameraInfo
    camera_info: bool = True  # False leaves a bag's CameraInfo unread


class Source(Protocol):
    topic: str  # a bag's image topic; else empty
    live: bool  # it can be read only once

    @property
    def length(self) -> int | None:
        """About how many frames the whole recording has."""

    def frames(self) -> Iterator[Frame]:
        """Read from the start; after a damaged recording's last good frame, raise `Damaged`."""


class Damaged(InputError):
    """Part of a recording cannot be read; the frames given before this are good."""


def nanoseconds_of(header: Any) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)


def natural_order(path: Path) -> list[tuple[int, str]]:
    """A sort key that puts frame2 before frame10."""
    pieces = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [(int(piece), "") if index % 2 else (0, piece) for index, piece in enumerate(pieces)]


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """In natural order, without the hidden files that some systems leave beside each real one."""
    found = (
        path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != "."
    )
    return sorted(found, key=natural_order)
