"""A subject known only from labels: its pictorial model detects it, and its AAM fits it."""

from collections.abc import Sequence

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.correlation import CorrelationFilter
from pd2t_ros.maths.mixture import farthest
from pd2t_ros.maths.subspace import Subspace
from pd2t_ros.maths.views import View
from pd2t_ros.models.aam import Aam, AamDesign
from pd2t_ros.models.cascade import in_box
from pd2t_ros.models.fits import PORTRAIT_MARGIN, PORTRAIT_PIXELS, Fit, Portrait, plain_fit
from pd2t_ros.models.networks import sigmoid
from pd2t_ros.models.pictorial import PARTS, Texture
from pd2t_ros.settings import Settings
from pd2t_ros.stages.detector.pictorial_search import PictorialSearch
from pd2t_ros.stages.lap import view_round

_DESIGN = AamDesign(
    sides=(13, 10, 6),
    schedule=(2, 2, 1, 1, 0, 0),
    memory=200,
    generic_share=1.0,
    generic_modes=16,
    personal_modes=12,
    evidence=0.15,
    anchoring=0.5,
    slack=0.15,
    appearance_prior=20.0,
    least_correlation=0.1,
)
_FREEDOM = 5.0  # portrait pixels that a point may be expected to move in one fit
_ROUNDS = 2
_WINDOWS = 6  # searched on each frame while the fit is in doubt
_EVEN, _SLOPE = 0.36, 22.0  # the mean correlation at which a fit is as likely right as wrong
_BENDS = (0.6, 0.03), (0.15, 0.008)  # reach and size of the bends that any shape may take


class OwnSubject:
    def __init__(
        self,
        samples: Sequence[Portrait],
        first: np.ndarray,
        mean_shape: np.ndarray,
        texture: Texture,
    ) -> None:
        self._mean_shape, self._aam = mean_shape, Aam(_smooth_bends(mean_shape), _DESIGN)
        # One at a time, so that an absent point's patch is left out.
        for sample in sorted(samples, key=lambda each: -each.visibility.sum()):
            self._aam.learn([sample])
        self._search = PictorialSearch(np.array(farthest(mean_shape, PARTS)), texture, len(samples))
        self._search.learn(samples, [0.0] * len(samples))
        self._fit = plain_fit(first, mean_shape)
        self._search.seen_at(self._fit.box, 0.0)
        self._filter: CorrelationFilter | None = None

    def place(self, image: np.ndarray, points: np.ndarray) -> Fit:
        fit = plain_fit(points, self._mean_shape)
        self._filter = CorrelationFilter(view_round(image, fit.box), fit.box)
        return self._keep(fit)

    def follow(self, image: np.ndarray, settings: Settings) -> tuple[Fit, float]:
        """The best fit on this frame, and the confidence that its residual gives."""
        last = self._fit
        box = (
            self._filter.follow(view_round(image, last.box), last.box) if self._filter else last.box
        )
        fit, confidence = self._refit(
            view_round(image, box), box.from_crop(last.box.to_crop(last.points, 1), 1)
        )
        if confidence < settings.learn_confidence:
            detections = self._search.near(image, box)
            detections += self._search.anywhere(image, box.roll, _WINDOWS)
            for _, found in sorted(detections, reverse=True)[:3]:
                other = self._refit(view_round(image, found), self._mean_in(found))
                fit, confidence = max((fit, confidence), other, key=lambda pair: pair[1])
        if confidence < settings.min_confidence:
            self._filter = None
        elif self._filter is None or fit.box.distance(box) > 0.3:
            self.place(image, fit.points)
        else:
            self._keep(fit)
        return fit, confidence

    def _keep(self, fit: Fit) -> Fit:
        assert self._filter
        self._filter.learn(fit.box)
        self._fit = fit
        self._search.seen_at(fit.box, 0.0)
        return fit

    def _mean_in(self, box: Box) -> np.ndarray:
        return box.from_crop(in_box(self._aam.shapes.mean.reshape(-1, 2)), 1)

    def _refit(self, view: View, points: np.ndarray) -> tuple[Fit, float]:
        fit = plain_fit(points, self._mean_shape)
        for _ in range(_ROUNDS):
            moved, correlation = self._aam.fit(
                Portrait.cut(view, fit), np.full(len(points), _FREEDOM)
            )
            fit = plain_fit(
                fit.box.grown(PORTRAIT_MARGIN).from_crop(moved, PORTRAIT_PIXELS), self._mean_shape
            )
        return fit, sigmoid(_SLOPE * (float(correlation.mean()) - _EVEN))


def _smooth_bends(mean_shape: np.ndarray) -> Subspace:
    """What stands in for everyone's shapes: a Gaussian process, in which near points move alike."""
    squares = ((mean_shape[:, None] - mean_shape) ** 2).sum(2)
    covariance = sum(size**2 * np.exp(-squares / (2 * reach**2)) for reach, size in _BENDS)
    variances, modes = np.linalg.eigh(covariance)
    kept = min(_DESIGN.generic_modes // 2, len(mean_shape))
    basis = np.kron(modes.T[::-1][:kept], np.eye(2))
    return Subspace(
        1.0, mean_shape.ravel(), basis, variances[::-1][:kept].repeat(2).clip(0), np.zeros(())
    )
