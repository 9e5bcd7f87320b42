"""Where the generic detector looks on each frame: a little at a time, by count and not by clock."""

import math
from itertools import cycle

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.models.fits import Detection, Finder
from pd2t_ros.settings import Settings
from pd2t_ros.stages.detector.windows import Window, covering, levels
from pd2t_ros.stages.lap import Lap

# Seconds for one pass over the frame while nobody is in view: for most sizes, for the smallest,
# and for a camera that may be mounted on its side.
_PERIODS = 0.23, 0.9, 1.5
_BUSY = 5  # times slower while someone is tracked
_MOST_A_LAP = 150_000  # tile pixels, so that a slow camera or a classic model cannot stall a lap
_NEAR = 0.15  # of the frame: only faces this large are searched for in other rotations
_QUARTER = math.pi / 2


class _Round:
    """Goes round its windows, as far on each lap as its share of the time pays for."""

    def __init__(self, windows: list[Window], period: float) -> None:
        self.windows, self._next = windows, cycle(windows)
        self._total = sum(window.cost for window in windows)
        self._period, self._credit = period, 0.0

    def due(self, seconds: float) -> list[Window]:
        self._credit += min(self._total * min(seconds / self._period, 1), _MOST_A_LAP)
        due = []
        while self._credit > 0:
            due.append(next(self._next))
            self._credit -= due[-1].cost
        return due


class GenericSearch:
    def __init__(self, finder: Finder, settings: Settings) -> None:
        self._finder, self._rounds = finder, [_Round([], 1)]
        self._plan: tuple[int, int, float, float, bool] | None = None
        self.mean_shape = (
            0.0 if settings.rotation == "auto" else math.radians(int(settings.rotation))
        )
        self._settled = settings.rotation != "auto"

    def confirm(self, box: Box) -> None:
        """The first accepted face shows how the camera is mounted."""
        if not self._settled:
            quarters = (
                round(box.roll / _QUARTER) if abs(math.remainder(box.roll, math.tau)) > 1.05 else 0
            )
            self.mean_shape, self._settled = quarters * _QUARTER, True

    def routine(self, lap: Lap, image: np.ndarray, share: float, busy: bool) -> list[Detection]:
        """The next pieces; or, for a first frame, all of them."""
        before, self._plan = (
            self._plan,
            (lap.width, lap.height, share, self.mean_shape, self._settled),
        )
        if before != self._plan:
            self._rounds = self._planned(lap.width, lap.height, share)
        if before is None or before[:2] != self._plan[:2]:
            return self._search(image, [window for each in self._rounds for window in each.windows])
        seconds = lap.elapsed / (_BUSY if busy else 1)
        return self._search(
            image, [window for each in self._rounds for window in each.due(seconds)]
        )

    def like(self, lap: Lap, image: np.ndarray, box: Box) -> list[Detection]:
        """Search for faces of a lost one's size: everywhere, or by turns if that takes long."""
        size = max(box.size, math.sqrt(math.prod(self._finder.sizes)))
        windows = covering(lap.width, lap.height, size, self.mean_shape, self._finder)
        return self._search(
            image,
            [windows[(2 * lap.number + k) % len(windows)] for k in range(min(2, len(windows)))],
        )

    def _planned(self, width: int, height: int, share: float) -> list[_Round]:
        def windows(sizes: list[float], quarters: int) -> list[Window]:
            roll = self.mean_shape + quarters * _QUARTER
            return [
                each for size in sizes for each in covering(width, height, size, roll, self._finder)
            ]

        sizes = levels(width, height, share, self._finder)
        small = [size for size in sizes if size < 0.1 * min(width, height)]
        near = [
            size for size in sizes if size > _NEAR * min(width, height) * 1.4 and not self._settled
        ]
        groups = (
            windows(sizes[len(small) :], 0),
            windows(small, 0),
            [each for k in (2, 1, 3) for each in windows(near, k)],
        )
        return [_Round(group, period) for group, period in zip(groups, _PERIODS, strict=True)]

    def _search(self, image: np.ndarray, windows: list[Window]) -> list[Detection]:
        return [detection for window in windows for detection in window.search(image, self._finder)]
