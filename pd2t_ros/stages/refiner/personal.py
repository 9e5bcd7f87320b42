"""One subject's refining models: the AAM, the cascade, or both."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from pd2t_ros.maths.boxes import as_complex, box_around
from pd2t_ros.maths.motion import gaps_of, keep_gaps
from pd2t_ros.maths.views import View
from pd2t_ros.models.aam import Aam, AamDesign
from pd2t_ros.models.fits import (
    PORTRAIT_FACE,
    PORTRAIT_MARGIN,
    PORTRAIT_PIXELS,
    USUAL_ERROR,
    Fit,
    Portrait,
)
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings

_CASCADE_ERROR = 1.5  # portrait pixels
_PIECES_A_LAP = 3
_MIRROR_GAP = 8  # a mirror image shows the poses not yet seen, but no face is symmetric


class PersonalModels:
    def __init__(self, model: Model, settings: Settings, design: AamDesign) -> None:
        refiner, markup = settings.refiner, model.markup
        self._model, self._design, self._lessons = model, design, 0
        self._aam = Aam(model.shapes, design) if refiner in ("aam", "both") else None
        self._cascade = model.cascade.last_levels(1) if refiner in ("cascade", "both") else None
        self._adapt = (
            settings.adapt in ("both", "representation"),
            settings.adapt in ("both", "regressors"),
        )
        self._order = markup.mirror_order() if markup.mirror else None
        self._openings = markup.opening_pairs()
        self._adapting: Iterator[None] | None = None

    def learn(self, samples: Sequence[Portrait]) -> None:
        if self._aam or self._cascade:
            samples = [self._checked(sample) for sample in samples]
            self._teach_aam(samples)
        if self._cascade and any(self._adapt) and self._adapting is None:
            self._adapting = self._cascade.adapt(samples[-1], *self._adapt)

    def study(self, samples: Sequence[Portrait], iterations: int) -> None:
        """Learn a whole clip's samples; the AAM by turns with fitting them (PD²T Eq. 12-13)."""
        fitted = samples = [self._checked(sample) for sample in samples]
        usual = np.full(self._model.markup.points, USUAL_ERROR * PORTRAIT_FACE)
        for turn in range(iterations + 1 if self._aam else 0):
            if turn and self._aam:
                fitted = [
                    each._replace(points=self._aam.fit(each, usual).points) for each in samples
                ]
            self._aam = Aam(self._model.shapes, self._design)
            for sample in fitted:
                self._teach_aam([sample])
        if self._cascade and any(self._adapt):
            for sample in fitted:
                deque(self._cascade.adapt(sample, *self._adapt), 0)

    def refine(self, fit: Fit, sample: Portrait) -> np.ndarray:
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
        if self._aam and self._aam.shapes.samples:
            points = self._aam.fit(
                Portrait(sample.portrait, points, sample.visibility), uncertainty
            ).points
        if points is not sample.points:
            # Eyes and mouth open as the localiser says: a model of the usual look flattens them.
            keep_gaps(
                as_complex(points),
                gaps_of(as_complex(sample.points), self._openings),
                self._openings,
            )
        return fit.box.grown(PORTRAIT_MARGIN).from_crop(points, PORTRAIT_PIXELS)

    def _checked(self, sample: Portrait) -> Portrait:
        """With a second opinion, which every frame after it inherits at no cost."""
        box = box_around(sample.points, self._model.mean_shape)
        other = self._model.locator.locate([View(sample.portrait)], [box], mirror=True)[0]
        agreed = other.box.distance(box) < 0.1
        return sample._replace(points=(sample.points + other.points) / 2) if agreed else sample

    def _teach_aam(self, samples: Sequence[Portrait]) -> None:
        if self._aam:
            mirrored = []
            for sample in samples:
                self._lessons += 1
                if self._order is not None and self._lessons % _MIRROR_GAP == 0:
                    mirrored.append(sample.mirrored(self._order))
            self._aam.learn([*samples, *mirrored])
