"""Someone known: their samples, their signatures and their pictorial model."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.mixture import diverse
from pd2t_ros.maths.procrustes import align
from pd2t_ros.models.fits import Detection, Portrait
from pd2t_ros.models.identity import unit
from pd2t_ros.models.pictorial import Pictorial
from pd2t_ros.stages.detector.windows import Window, covering
from pd2t_ros.stages.method import Method

_EARLY = 6  # the first samples stay for good, so that the models cannot drift
_GLIMPSES, _SAME_LOOK = 16, 0.75
_SPARE = 8  # samples gathered between two selections
_GUESSES = (
    (1, 0),
    (0.8, 0),
    (1, -0.35),
    (1, 0.35),
    (1.25, 0),
    (0.8, -0.35),
    (0.8, 0.35),
    (1.25, -0.35),
    (1.25, 0.35),
    (0.64, 0),
    (1.56, 0),
)


class Subject:
    def __init__(self, pictorial: Pictorial, mean_shape: np.ndarray, method: Method) -> None:
        self.pictorial, self._mean_shape, self._method = pictorial, mean_shape, method
        self.name = ""
        self.box: Box | None = None  # of the latest accepted fit
        self.absent_for = 0.0  # seconds since then
        self.samples: list[Portrait] = []
        self.signatures = np.zeros((0, 0), np.float32)
        self.latest: np.ndarray | None = None  # the signature at the last check, trusted or not
        self.rivals: set[int] = (
            set()
        )  # those missing when this one came, whom it may yet prove to be
        self.frames, self.next_lesson, self.lessons = 0, method.first_lesson, 0
        self._glimpses: deque[np.ndarray] = deque(maxlen=_GLIMPSES)
        self._searches = 0

    def remember(self, sample: Portrait, signature: np.ndarray) -> None:
        """Store a trusted sample; when the store is full, keep the early and the diverse."""
        self.samples.append(sample)
        self.signatures = np.vstack([self.signatures.reshape(-1, len(signature)), signature])
        if len(self.samples) > self._method.samples + _SPARE:
            shapes = align(np.array([each.points for each in self.samples[:-1]]), self._mean_shape)
            kept = [*diverse(shapes, self._method.samples - 1, _EARLY), len(shapes)]
            self.samples, self.signatures = (
                [self.samples[index] for index in kept],
                self.signatures[kept],
            )

    def likeness(self, signature: np.ndarray) -> float:
        """The cosine between a signature and the subject's own, in the most similar poses."""
        if not self.samples:
            return 0.0
        known = np.vstack([self.signatures, *self._glimpses])
        cosines = known @ signature
        return float(unit(np.exp((cosines - cosines.max()) / 0.08) @ known) @ signature)

    def glimpse(self, signature: np.ndarray) -> None:
        """A look too poor to learn points from may still be the one that they come back with."""
        if all(each @ signature < _SAME_LOOK for each in self._glimpses):
            self._glimpses.append(signature)

    def lesson(self) -> Sequence[Portrait]:
        """What to learn from now, if it is time: the newest samples, and in turn the old ones."""
        if self.frames < self.next_lesson:
            return []
        self.lessons += 1
        self.next_lesson = self.frames + self.gap
        size = self._method.lesson_size
        if size > 1:
            return self.samples[-size:] if self.lessons > 1 else self.samples
        revising = self.lessons % 3 == 0 and len(self.samples) >= self._method.samples
        return [self.samples[self.lessons // 3 % len(self.samples) if revising else -1]]

    @property
    def gap(self) -> int:
        first, last = self._method.lesson_gaps
        return min(first + self.lessons // 2, last)

    def search(self, image: np.ndarray, mean_shape: float, turns: int) -> list[Detection]:
        """Try the next guesses at scale and roll, over the frame or the next tile of it."""
        if self.box is None or not self.pictorial.shapes:
            return []
        found, finder = [], self.pictorial.finder
        for _ in range(turns):
            tile, guess = divmod(self._searches, len(_GUESSES))
            zoom, turn = _GUESSES[guess]
            windows = covering(
                image.shape[1], image.shape[0], self.box.size * zoom, mean_shape + turn, finder
            )
            found += windows[(tile + guess) % len(windows)].search(image, finder)
            self._searches += 1
        return found

    def search_near(self, image: np.ndarray, box: Box) -> list[Detection]:
        if not self.pictorial.shapes:
            return []
        finder = self.pictorial.finder
        size = math.sqrt(math.prod(finder.sizes))
        side = round(2.4 * size)
        return Window(box.x, box.y, side, side, box.size / size, box.roll).search(image, finder)
