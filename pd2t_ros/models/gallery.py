"""A gallery: all that is kept of one person."""

from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.mixture import diverse
from pd2t_ros.maths.procrustes import align
from pd2t_ros.models.samples import Sample

_EARLY = 6  # the first samples stay for good, so that the models cannot drift
_SPARE = 8  # samples gathered between two selections


class Entry(NamedTuple):
    sample: Sample
    embedding: np.ndarray
    clothes: np.ndarray | None = None  # as seen in this sitting; never saved
    version: int = 0  # of the gallery, once this was added


class Gallery:
    """Its version counts the samples ever added, so a model can ask for those that it lacks."""

    def __init__(self, mean_shape: np.ndarray, size: int) -> None:
        self._mean_shape, self._size = mean_shape, size
        self.entries: list[Entry] = []
        self.version = 0

    @property
    def samples(self) -> list[Sample]:
        return [each.sample for each in self.entries]

    def add(self, entry: Entry) -> None:
        self.version += 1
        self.entries.append(entry._replace(version=self.version))
        if len(self.entries) > self._size + _SPARE:
            self.thin(self._size)

    def thin(self, size: int) -> None:
        """Keep the first samples, the newest, and of the rest the most diverse in shape."""
        if len(self.entries) > size:
            *older, newest = self.entries
            shapes = align(np.array([each.sample.points for each in older]), self._mean_shape)
            kept = diverse(shapes, size - 1, min(_EARLY, size // 4))
            self.entries = [*(older[index] for index in kept), newest]

    def since(self, version: int) -> list[Entry]:
        return [each for each in self.entries if each.version > version]
