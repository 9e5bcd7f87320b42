"""PD²T's linear SVM on the patches round a fit's points (§2.2.3, §3.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.hog import describe
from pd2t_ros.maths.views import View
from pd2t_ros.models.cascade import surroundings
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.networks import sigmoid

_FACE, _SIDE = 48, 4


def svm_features(view: View, fit: Fit) -> np.ndarray:
    """A SIFT-like descriptor, 4 x 4 cells of 8 orientations, at each point."""
    pooled, box, pixels = surroundings(view, fit.box, _FACE)
    return describe(pooled, box.to_crop(fit.points, pixels), _SIDE).ravel()


class SvmScorer(NamedTuple):
    weights: np.ndarray  # the bias comes last; Platt's scaling is folded in

    def score(self, views: Sequence[View], fits: Sequence[Fit]) -> list[float]:
        return [
            sigmoid(float(svm_features(view, fit) @ self.weights[:-1] + self.weights[-1]))
            for view, fit in zip(views, fits, strict=True)
        ]
