"""The two person-specific models that move points: PD²T's AAM and Peng's cascade."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pd2t_ros.maths.views import View
from pd2t_ros.models.aam import Aam
from pd2t_ros.models.fits import PORTRAIT_FACE, USUAL_ERROR, Portrait
from pd2t_ros.models.folder import Model
from pd2t_ros.models.yaw import FRONTAL_RANGE, range_of, ranges_taught_by
from pd2t_ros.settings import Settings
from pd2t_ros.stages.method import Method


@dataclass(frozen=True)
class Tuning:
    """Chosen on clips animated from training pictures."""

    cascade_error: float = 1.5  # portrait pixels
    pieces_a_lap: int = 3  # of the cascade's adaptation, which would stall a lap if done whole
    mirror_gap: int = 8  # portraits; a mirror shows poses not yet seen, but no face is symmetric
    least_visible: float = 0.85  # of the clearest portrait in the same range of yaw


_TUNING = Tuning()


class PointModel(Protocol):
    def learn(self, portraits: Sequence[Portrait]) -> None:
        """Learn a few portraits, between two frames."""

    def study(self, portraits: Sequence[Portrait], iterations: int) -> None:
        """Learn all the portraits that there will be, however long it takes."""

    def fit(self, portrait: Portrait, uncertainty: np.ndarray, yaw: float) -> np.ndarray:
        """Better points; `uncertainty` is the localiser's, in portrait pixels."""


class AamModel:
    """An AAM for each range of yaw, since a frontal one would bend a profile towards the front."""

    def __init__(self, model: Model, settings: Settings, method: Method) -> None:
        self._model, self._design = model, method.aam
        self._order = model.markup.mirror_order() if model.markup.mirror else None
        self._aams: dict[int, Aam] = {}
        self._clearest: dict[int, float] = {}
        self._count = 0

    def learn(self, portraits: Sequence[Portrait]) -> None:
        batches: dict[int, list[Portrait]] = {}
        for portrait in portraits:
            visible = float(portrait.visibility.mean())
            for key in ranges_taught_by(self._model.yaw(portrait.points)):
                # Whoever is never seen more clearly, as behind a mask, is learned as they are.
                self._clearest[key] = max(self._clearest.get(key, 0), visible)
                if visible >= _TUNING.least_visible * self._clearest[key]:
                    batches.setdefault(key, []).extend(self._with_mirror(portrait, key))
        for key, batch in batches.items():
            self._aams[key] = self._aams.get(key) or Aam(self._model.shapes, self._design)
            self._aams[key].learn(batch)

    def study(self, portraits: Sequence[Portrait], iterations: int) -> None:
        """Learning and fitting by turns (PD²T Eq. 12-13)."""
        usual = np.full(self._model.markup.points, USUAL_ERROR * PORTRAIT_FACE)
        fitted = portraits
        for turn in range(iterations + 1):
            if turn:
                fitted = [
                    each._replace(points=self.fit(each, usual, self._model.yaw(each.points)))
                    for each in portraits
                ]
            self._aams = {}
            for portrait in fitted:
                self.learn([portrait])

    def fit(self, portrait: Portrait, uncertainty: np.ndarray, yaw: float) -> np.ndarray:
        aam = self._aams.get(range_of(yaw))
        return aam.fit(portrait, uncertainty).points if aam else portrait.points

    def _with_mirror(self, portrait: Portrait, key: int) -> list[Portrait]:
        self._count += 1
        if self._order is None or key != FRONTAL_RANGE or self._count % _TUNING.mirror_gap:
            return [portrait]
        return [portrait, portrait.mirrored(self._order)]


class CascadeModel:
    """Only its last level, since the localiser has done the others' work."""

    def __init__(self, model: Model, settings: Settings, method: Method) -> None:
        self._cascade = model.cascade.last_levels(1)
        self._representation = settings.adapt in ("both", "representation")
        self._regressors = settings.adapt in ("both", "regressors")
        self._adapting: Iterator[None] | None = None

    def learn(self, portraits: Sequence[Portrait]) -> None:
        self._adapting = self._adapting or self._adaptation(portraits[-1])

    def study(self, portraits: Sequence[Portrait], iterations: int) -> None:
        for portrait in portraits:
            deque(self._adaptation(portrait), 0)

    def fit(self, portrait: Portrait, uncertainty: np.ndarray, yaw: float) -> np.ndarray:
        for _ in range(_TUNING.pieces_a_lap):
            if self._adapting and next(self._adapting, "done"):
                self._adapting = None
        points, variance = portrait.points, uncertainty**2
        share = portrait.visibility.mean() ** 4 * variance / (variance + _TUNING.cascade_error**2)
        moves = self._cascade.fit(View(portrait.pixels), points) - points
        return np.asarray(points + share[:, None] * moves)

    def _adaptation(self, portrait: Portrait) -> Iterator[None]:
        if self._representation or self._regressors:
            yield from self._cascade.adapt(portrait, self._representation, self._regressors)


# For each value of the setting `refiner`, the models in the order in which they fit.
POINT_MODELS: dict[str, tuple[Callable[[Model, Settings, Method], PointModel], ...]] = {
    "aam": (AamModel,),
    "cascade": (CascadeModel,),
    "both": (CascadeModel, AamModel),
    "none": (),
}
