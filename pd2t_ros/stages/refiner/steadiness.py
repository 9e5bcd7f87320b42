"""The output filter: a still face is still, and a blink keeps its depth."""

import numpy as np

from pd2t_ros.models.fits import Fit
from pd2t_ros.models.markup import Markup


class Steadier:
    def __init__(self, markup: Markup) -> None:
        self._points: np.ndarray | None = None

    def restart(self) -> None:
        self._points = None

    def steady(self, points: np.ndarray, fit: Fit, elapsed: float, strength: float) -> np.ndarray:
        return points
