"""Landmarks from a file, whoever made them: labels, our results, or another tracker's."""

import math
import re
from array import array
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pd2t_ros.errors import InputError


class Annotation(NamedTuple):
    frame: int  # from 1
    id: int
    points: np.ndarray  # NaN where absent; for a box, its two corners
    confidence: float = math.nan


class Annotations:
    """Packed, so that hours of results stay small."""

    def __init__(self, path: Path) -> None:
        self.path, self.count = path, 0  # the number of points
        self.frames = 0  # the highest frame mentioned, with or without an annotation
        self.first = 0  # and the lowest
        self.stamps: dict[int, int] = {}  # frame -> nanoseconds, for annotations from a bag
        self._rows, self._confidences, self._points = array("q"), array("d"), array("f")
        self._times = array("d")
        self._ids: dict[str, int] = {}
        self._index: tuple[np.ndarray, np.ndarray] | None = None
        self._seen = array("q")

    def __len__(self) -> int:
        return len(self._confidences)

    def __iter__(self) -> Iterator[Annotation]:
        return (self._annotation(row) for row in self._sorted()[1].tolist())

    def note_frame(self, frame: int, seconds: float = math.nan) -> None:
        if not 1 <= frame < 2**31:
            raise InputError(f"{self.path} has a frame {frame}, and frames count from 1")
        if not self._seen or self._seen[-1] != frame:
            self._seen.append(frame)
            self._times.append(seconds)
        self.frames, self.first = max(self.frames, frame), min(self.first or frame, frame)

    def add(self, frame: int, id: str, points: np.ndarray, confidence: float = math.nan) -> None:
        self.note_frame(frame)
        self.count = self.count or len(points)
        if len(points) != self.count:
            raise InputError(
                f"{self.path}: frame {frame} has {len(points)} points, and others {self.count}"
            )
        absent = np.isnan(points).any(1)
        if absent.all():
            return
        if np.abs(points[~absent]).max() > 1e6:
            raise InputError(f"{self.path}: frame {frame} has a point far outside any image")
        whole = re.fullmatch(r"([0-9]{1,9})([.,]0*)?", id)
        self._rows.extend(
            (frame, int(whole[1]) if whole else self._ids.setdefault(id, 10**9 + len(self._ids)))
        )
        self._confidences.append(confidence)
        self._points.frombytes(
            np.where(absent[:, None], np.nan, points).astype(np.float32).tobytes()
        )
        self._index = None

    @property
    def ids(self) -> list[int]:
        return sorted(set(self._rows[1::2]))

    @property
    def times(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames mentioned, in order, and their seconds or NaN."""
        frames, rows = np.unique(self._seen, return_index=True)
        return frames, np.array(self._times)[rows]

    def at(self, frame: int) -> list[Annotation]:
        frames, order = self._sorted()
        start, stop = frames.searchsorted((frame, frame + 1))
        return [self._annotation(row) for row in order[start:stop].tolist()]

    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        if self._index is None:
            frames = np.array(self._rows[::2])
            order = frames.argsort(kind="stable")
            self._index = frames[order], order
        return self._index

    def _annotation(self, row: int) -> Annotation:
        length = 2 * self.count
        points = np.array(self._points[row * length : (row + 1) * length], float).reshape(-1, 2)
        return Annotation(
            self._rows[2 * row], self._rows[2 * row + 1], points, self._confidences[row]
        )


def frame_of(file: str, pictures: Mapping[str, int], where: Path) -> int:
    """The frame that a label's file name means: a picture of that name, or else its number."""
    stem = Path(file.replace("\\", "/")).stem.casefold()
    if stem in pictures:
        return pictures[stem]
    if not (number := re.search(r"([0-9]+)[^0-9]*$", stem)):
        raise InputError(
            f"{where}: {file} names no picture of the input, and holds no frame number"
        )
    return int(number[1]) + bool(re.fullmatch(r"frame_[0-9]{6}", stem))  # CVAT counts from 0
