"""A photograph, a folder of frames, or a live camera."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.sources.frames import Damaged, Frame, Part
from pd2t_ros.sources.pixels import decode_picture

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def read_picture(path: Path) -> np.ndarray:
    try:
        return decode_picture(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


class Pictures:
    topic = ""
    live = False

    def __init__(self, paths: list[Path], part: Part) -> None:
        self.paths, self._part, self.length = paths, part, len(paths)

    def frames(self) -> Iterator[Frame]:
        failures, part = [], self._part
        for index, path in enumerate(self.paths):
            if part.start <= index / part.rate < part.end:
                try:
                    image = read_picture(path)
                except InputError as error:
                    failures.append(error)
                    continue
                yield Frame(index + 1, index / part.rate, image, file=path.name)
        if failures:
            others = f", and {len(failures) - 1} more cannot be read" if len(failures) > 1 else ""
            raise Damaged(f"{failures[0]}{others}")


class LiveCamera:
    topic = ""
    live = True
    length = None

    def __init__(self, index: int, part: Part) -> None:
        self._index, self._part = index, part

    def frames(self) -> Iterator[Frame]:
        capture, started = cv2.VideoCapture(self._index), time.monotonic()
        try:
            if not capture.isOpened():
                raise InputError(f"cannot open camera {self._index}; is it plugged in, and free?")
            for number in count(1):
                good, image = capture.read()
                if not good:
                    raise Damaged(f"camera {self._index} stopped giving frames")
                if (seconds := time.monotonic() - started) >= self._part.end:
                    return
                if seconds >= self._part.start:
                    yield Frame(number, seconds, image)
        finally:
            capture.release()
