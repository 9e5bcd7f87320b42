"""One subject's refining models: the AAM, the cascade, or both."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from pd2t_ros.maths.views import View
from pd2t_ros.models.aam import Aam, AamDesign
from pd2t_ros.models.fits import (
    PORTRAIT_FACE,
    PORTRAIT_MARGIN,
    PORTRAIT_PIXELS,
    USUAL_ERROR,
    Fit,
    Sample,
)
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings

_CASCADE_ERROR = 1.5  # portrait pixels
_PIECES_A_LAP = 3


class PersonalModels:
    def __init__(self, model: Model, settings: Settings, design: AamDesign) -> None:
        refiner, markup = settings.refiner, model.markup
        self.aam = Aam(model.shapes, design) if refiner in ("aam", "both") else None
        self._cascade = model.cascade.last_levels(1) if refiner in ("cascade", "both") else None
        self._adapt = (
            settings.adapt in ("both", "representation"),
            settings.adapt in ("both", "regressors"),
        )
        self._order = markup.mirror_order() if markup.mirror else None
        self._adapting: Iterator[None] | None = None
        self._shapes, self._design, self._lessons = model.shapes, design, 0

    def learn(self, samples: Sequence[Sample]) -> None:
        self._teach_aam(samples)
        if self._cascade and any(self._adapt) and self._adapting is None:
            self._adapting = self._cascade.adapt(samples[-1], *self._adapt)

    def study(self, samples: Sequence[Sample], iterations: int) -> None:
        """Learn from a whole clip's samples; the AAM by turns with fitting them (PD²T Eq. 12-13)."""
        fitted = list(samples)
        for turn in range(iterations + 1 if self.aam else 0):
            if turn and self.aam:
                usual = np.full(len(samples[0].points), USUAL_ERROR * PORTRAIT_FACE)
                fitted = [
                    each._replace(points=self.aam.fit(each, usual).points) for each in samples
                ]
            self.aam = Aam(self._shapes, self._design)
            for sample in fitted:
                self._teach_aam([sample])
        for sample in fitted if self._cascade and any(self._adapt) else ():
            assert self._cascade
            deque(self._cascade.adapt(sample, *self._adapt), 0)

    def refine(self, fit: Fit, sample: Sample) -> np.ndarray:
        """Better points in the frame, given a fit and the portrait cut from it."""
        uncertainty, points = fit.uncertainty * (PORTRAIT_FACE / fit.box.size), sample.points
        if self._cascade:
            for _ in range(_PIECES_A_LAP):
                if self._adapting and next(self._adapting, "done"):
                    self._adapting = None
            share = (
                sample.visibility.mean() ** 4
                * uncertainty**2
                / (uncertainty**2 + _CASCADE_ERROR**2)
            )
            points = points + share[:, None] * (
                self._cascade.fit(View(sample.portrait), points) - points
            )
        if self.aam and self.aam.shapes.samples:
            points = self.aam.fit(sample._replace(points=points), uncertainty).points
        return fit.box.grown(PORTRAIT_MARGIN).from_crop(points, PORTRAIT_PIXELS)

    def _teach_aam(self, samples: Sequence[Sample]) -> None:
        if self.aam:
            mirrored = []
            for sample in samples:
                self._lessons += 1
                # A mirror image shows the poses not yet seen, but no face is symmetric.
                if self._order is not None and self._lessons % 8 == 0:
                    mirrored.append(sample.mirrored(self._order))
            self.aam.learn([*samples, *mirrored])
