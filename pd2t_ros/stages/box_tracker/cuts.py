"""Tells a cut from motion, by the coarse detail of two frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from pd2t_ros.maths.compiled import kernel


@dataclass(frozen=True)
class Tuning:
    size: tuple[int, int] = (40, 30)  # cells across and down
    reach: int = 4  # cells by which the camera may move between frames
    # Cuts in real footage and unrelated photographs score under 0.47; fast motion, over 0.6.
    least_correlation: float = 0.5
    noise: float = 0.02  # of the log level; fainter detail counts as none


_TUNING = Tuning()
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 16)


class CutDetector:
    def __init__(self) -> None:
        self._previous: np.ndarray | None = None

    def is_cut(self, thumbnail: np.ndarray) -> bool:
        grey = thumbnail if thumbnail.ndim == 2 else cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)
        columns, rows = _TUNING.size
        # Two whole steps are much quicker than one area resize by an odd factor.
        double = cv2.resize(grey, (2 * columns, 2 * rows))
        cells = cv2.resize(double, _TUNING.size, interpolation=cv2.INTER_AREA)
        levels = cv2.LUT(cells, _LOGARITHM)
        previous, self._previous = self._previous, levels - cv2.blur(levels, (9, 9))
        return previous is None or not _match(
            previous, self._previous, _TUNING.reach, _TUNING.noise, _TUNING.least_correlation
        )


@kernel
def _match(one: np.ndarray, other: np.ndarray, reach: int, noise: float, least: float) -> bool:
    """Whether any shift makes the two correlate. No shift is tried first, and mostly does."""
    span = 2 * reach + 1
    rows, columns = one.shape[0] - 2 * reach, one.shape[1] - 2 * reach
    for shift in range(span * span):
        top, left = (shift // span + reach) % span, (shift + reach) % span
        ab = aa = bb = rows * columns * noise * noise
        for y in range(rows):
            for x in range(columns):
                a, b = one[reach + y, reach + x], other[top + y, left + x]
                ab, aa, bb = ab + a * b, aa + a * a, bb + b * b
        if ab > least * np.sqrt(aa * bb):
            return True
    return False
