"""Peng's cascade: patch experts, response-map subspaces and ridge regressors (§3.1-3.4)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pd2t_ros.maths.boxes import Box, as_complex, as_points, box_around
from pd2t_ros.maths.hog import describe, histograms
from pd2t_ros.maths.pose import weak_perspective
from pd2t_ros.maths.procrustes import align
from pd2t_ros.maths.ridge import Ridge
from pd2t_ros.maths.subspace import Subspace
from pd2t_ros.maths.views import View
from pd2t_ros.models.arrays import Arrays
from pd2t_ros.models.fits import Fit, Portrait, plain_fit

# For each level: the face's size in pixels, and the spacing of the 5 x 5 response maps.
LEVELS = ((32, 2.5), (44, 2.5), (60, 2.2), (80, 1.8))
YAW_RANGES, DESCRIPTOR_SIDE, PENALTY = 3, 4, 2.0
WINDOW = np.mgrid[-2:3, -2:3].reshape(2, -1).T
_MARGIN, _FRONTAL = 1.7, np.sin(np.radians(30))
_PERTURBATIONS, _MEMORY = 10, 3000


@dataclass(frozen=True)
class Level:
    face: int
    spacing: float
    experts: np.ndarray  # (n, d + 1): logistic weights, then the bias
    responses: Subspace  # one for each part
    regressors: tuple[Ridge, ...]  # one for each range of yaw
    spread: np.ndarray  # (q, 2n) factors of the covariance of the errors that this level meets


def surroundings(view: View, box: Box, face: int) -> tuple[np.ndarray, Box, int]:
    """Histograms of an upright crop in which `box` is `face` pixels across; its box and size."""
    pixels = 2 * round(face * _MARGIN / 2)
    wider = box.grown(pixels / face)
    return histograms(view.crop(wider, pixels)), wider, pixels


def response_maps(
    pooled: np.ndarray, places: np.ndarray, experts: np.ndarray, spacing: float
) -> np.ndarray:
    """(n, 25) probabilities that each part lies at the places round its own."""
    patches = describe(pooled, places[:, None] + spacing * WINDOW, DESCRIPTOR_SIDE)
    logits = (patches @ experts[:, :-1, None])[..., 0] + experts[:, -1:]
    maps = 1 + np.tanh(logits / 2) + 0.05
    return np.asarray(maps * (5 / maps.sum(1, keepdims=True)))


def shape_basis(shapes: Subspace) -> np.ndarray:
    """Orthonormal rows for the similarities of the mean, and for the modes."""
    mean = as_complex(shapes.mean.reshape(-1, 2))
    moves = as_points(np.array([mean, 1j * mean, mean * 0 + 1, mean * 0 + 1j])).reshape(4, -1)
    return np.asarray(np.linalg.qr(np.concatenate([moves, shapes.basis]).T)[0].T)


def yaw_range(points: np.ndarray, solid: np.ndarray | None) -> int:
    if solid is None:
        return 1
    sine = weak_perspective(solid, points, np.ones(len(points)))[0][2, 0]
    return 1 + int(sine > _FRONTAL) - int(sine < -_FRONTAL)


class Cascade:
    def __init__(self, levels: Sequence[Level], shapes: Subspace, solid: np.ndarray | None) -> None:
        self.levels, self.shapes, self._solid = list(levels), shapes, solid
        self.basis, self._mean_shape = shape_basis(shapes), shapes.mean.reshape(-1, 2)
        self._rng = np.random.default_rng(0)

    def last_levels(self, count: int) -> "Cascade":
        """A cascade of its own, which can adapt to one subject."""
        return Cascade(self.levels[-count:], self.shapes, self._solid)

    def fit(self, view: View, points: np.ndarray) -> np.ndarray:
        for level in self.levels:
            pooled, box, pixels = surroundings(
                view, box_around(points, self._mean_shape), level.face
            )
            places = box.to_crop(points, pixels)
            maps = response_maps(pooled, places, level.experts, level.spacing)
            regressor = level.regressors[yaw_range(places, self._solid)]
            step = regressor.predict(level.responses.project(maps[None])) @ self.basis
            points = box.from_crop(places + level.face * step.reshape(-1, 2), pixels)
        return points

    def adapt(self, sample: Portrait, representation: bool, regressors: bool) -> Iterator[None]:
        """Learn from a trusted sample, a small piece of the work at each `next`."""
        view, yaw = View(sample.pixels), yaw_range(sample.points, self._solid)
        for index, level in enumerate(self.levels):
            pooled, box, pixels = surroundings(
                view, box_around(sample.points, self._mean_shape), level.face
            )
            truth = box.to_crop(sample.points, pixels)
            errors = self._rng.standard_normal((_PERTURBATIONS, len(level.spread))) @ level.spread
            maps = []
            for error in errors:
                places = truth - level.face * error.reshape(-1, 2)
                maps.append(response_maps(pooled, places, level.experts, level.spacing))
                yield
            if representation:
                responses = level.responses.increment(np.array(maps), _MEMORY)
                yield
                level = _rebased(level, responses, np.eye(len(self.basis)))
            if regressors:
                ridges = list(level.regressors)
                inputs = level.responses.project(np.array(maps))
                ridges[yaw] = ridges[yaw].increment(inputs, errors @ self.basis.T, kept=0.998)
                level = replace(level, regressors=tuple(ridges))
            yield
            self.levels[index] = level
        if representation:
            self._adapt_shapes(align(sample.points, self._mean_shape))

    def _adapt_shapes(self, aligned: np.ndarray) -> None:
        self.shapes = self.shapes.increment(aligned.reshape(1, -1), _MEMORY / _PERTURBATIONS)
        old, self.basis = self.basis, shape_basis(self.shapes)
        self.levels = [_rebased(each, each.responses, self.basis @ old.T) for each in self.levels]


def _rebased(level: Level, responses: Subspace, outputs: np.ndarray) -> Level:
    """The level in a new response subspace, its regressors carried along."""
    turns = responses.basis @ level.responses.basis.swapaxes(1, 2)
    shifts = responses.project(level.responses.mean[None])[0]
    regressors = tuple(ridge.carried(turns, shifts, outputs) for ridge in level.regressors)
    return replace(level, responses=responses, regressors=regressors)


class CascadeLocator:
    """The whole cascade as a localiser: the median of a few runs from the mean shape."""

    def __init__(self, cascade: Cascade) -> None:
        self._cascade, self._mean_shape = cascade, cascade.shapes.mean.reshape(-1, 2)

    def locate(
        self, views: Sequence[View], boxes: Sequence[Box], mirror: bool = False
    ) -> list[Fit]:
        nudges = ((0.04, 0.03), (-0.04, 0.03), (0.0, -0.05)) if mirror else ((0.0, 0.0),)
        fits = []
        for view, box in zip(views, boxes, strict=True):
            starts = [box.from_crop(in_box(self._mean_shape) + nudge, 1) for nudge in nudges]
            points = np.median([self._cascade.fit(view, start) for start in starts], 0)
            fits.append(plain_fit(points, self._mean_shape))
        return fits


def in_box(mean_shape: np.ndarray) -> np.ndarray:
    """The mean shape, placed in a box one pixel wide."""
    return np.asarray(mean_shape - (mean_shape.min(0) + mean_shape.max(0)) / 2)


def level_arrays(index: int, level: Level) -> dict[str, np.ndarray]:
    """A level as it is stored; of each symmetric matrix, one triangle."""
    lower = np.tril_indices(len(level.regressors[0].gram))
    arrays = {"experts": level.experts, "spread": level.spread, **level.responses._asdict()}
    arrays["grams"] = np.array([ridge.gram[lower] for ridge in level.regressors])
    arrays["moments"] = np.array([ridge.moment for ridge in level.regressors])
    return {f"{index}_{name}": np.asarray(array, np.float32) for name, array in arrays.items()}


def read_level(index: int, arrays: Arrays) -> Level:
    ridges = []
    for lower, moment in zip(arrays[f"{index}_grams"], arrays[f"{index}_moments"], strict=True):
        gram = np.zeros((len(moment), len(moment)))
        gram[np.tril_indices(len(gram))] = lower
        ridges.append(Ridge(gram + np.tril(gram, -1).T, moment.astype(np.float64), PENALTY))
    experts, spread = arrays[f"{index}_experts"], arrays[f"{index}_spread"]
    return Level(*LEVELS[index], experts, arrays.subspace(str(index)), tuple(ridges), spread)
