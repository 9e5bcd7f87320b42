"""The pictorial structure: a probabilistic PCA of HOG for each part, on springs (PD²T §2.2)."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.boxes import Box, as_complex
from pd2t_ros.maths.hog import CELL, describe, histograms
from pd2t_ros.maths.subspace import Subspace
from pd2t_ros.maths.tree import best_placement, learn_springs
from pd2t_ros.models.fits import Detection, Portrait

FACE = 36  # pixels across, in the tiles that the structure reads
PARTS = 16  # a dense markup lends this many well-spread points
_COMPONENTS, _TEXTURE_MODES, _NOISE_FLOOR = 4, 32, 0.3
_WORST_PART = 2.0  # a covered part costs no more than this
_TEMPERATURE = 4.0  # the numbers in a descriptor are not independent evidence
# Parts are searched for on a grid, so each is learned from a little to every side.
_NUDGES = 0.3 * CELL * np.array([(1, 0.5), (-0.5, 1), (-1, -0.5), (0.5, -1)])[:, None]


class Texture(NamedTuple):
    """Whitens descriptors, so that patches of anything at all are a unit Gaussian."""

    mean: np.ndarray
    whitener: np.ndarray  # (d, k)

    @staticmethod
    def learn(squares: Sequence[np.ndarray], each: int, rng: np.random.Generator) -> "Texture":
        """From `each` random patches of every grey square."""
        patches = np.concatenate(
            [
                describe(histograms(grey), rng.uniform(8, len(grey) - 8, (each, 2)))
                for grey in squares
            ]
        )
        space = Subspace.empty(patches.shape[1:], _TEXTURE_MODES).increment(patches)
        return Texture(
            space.mean, (space.basis.T / np.sqrt(space.variances + 1e-6)).astype(np.float32)
        )

    def read(self, grey: np.ndarray, places: np.ndarray) -> np.ndarray:
        return np.asarray(
            describe(histograms(grey), places) @ self.whitener - self.mean @ self.whitener
        )


class Pictorial:
    def __init__(
        self, parts: np.ndarray, texture: Texture, memory: int, least: float = 0.5
    ) -> None:
        """Its finder gives no detection that scores under `least`."""
        self._least = least
        self._parts, self._texture, self._memory = parts, texture, memory
        self.appearance = Subspace.empty((len(parts), texture.whitener.shape[1]), _COMPONENTS)
        self.shapes: deque[np.ndarray] = deque(maxlen=memory)  # in cells, from the box's centre

    def learn(self, samples: Sequence[Portrait]) -> None:
        seen = []
        for sample in samples:
            pixels, points = sample.scaled(FACE)
            patches = self._texture.read(pixels, points[self._parts] + _NUDGES)
            if self.appearance.samples:
                covered = sample.visibility[self._parts] < 0.5
                patches[:, covered] = self.appearance.mean[covered]
            seen.append(patches)
            self.shapes.append((points[self._parts] - (len(pixels) - 1) / 2) / CELL)
        self.appearance = self.appearance.increment(
            np.concatenate(seen), len(_NUDGES) * self._memory
        )
        self.__dict__.pop("finder", None)

    @cached_property
    def finder(self) -> "PictorialFinder":
        return PictorialFinder(self.appearance, np.array(self.shapes), self._texture, self._least)


class PictorialFinder:
    """Scores are mean log likelihood ratios a part, against patches of anything."""

    sizes, tile = (FACE / 1.12, FACE * 1.12), 176

    def __init__(
        self, appearance: Subspace, shapes: np.ndarray, texture: Texture, threshold: float = 0.5
    ) -> None:
        self._texture, self._threshold, self._shape = texture, threshold, shapes.mean(0)
        self._springs = learn_springs(shapes, least_variance=0.2)
        # -2 log p(x) = |x - m|² / noise - sum((1 / noise - 1 / variance) (u.(x - m))²) + log det
        mean, basis = appearance.mean, appearance.basis
        noise = appearance.noise[:, None] + _NOISE_FLOOR
        variances = np.maximum(appearance.variances + _NOISE_FLOOR, noise)
        scaled = basis * np.sqrt(1 / noise - 1 / variances)[..., None]
        log_det = np.log(variances / noise).sum(1) + mean.shape[1] * np.log(noise[:, 0])
        self._filters = np.concatenate([-2 * (mean / noise)[:, None], scaled], 1).astype(np.float32)
        constant = log_det + (mean**2 / noise).sum(1)
        self._biases = np.c_[constant, -(scaled * mean[:, None]).sum(2)][..., None].astype(
            np.float32
        )
        self._of_energy = (1 / noise - 1).astype(np.float32)

    def part_costs(self, patches: np.ndarray) -> np.ndarray:
        """(parts, m) negative log likelihood ratios of (m, k) whitened descriptors."""
        parts, rows, length = self._filters.shape
        dots = (self._filters.reshape(-1, length) @ patches.T).reshape(parts, rows, -1)
        dots += self._biases
        explained = np.einsum("pkm,pkm->pm", dots[:, 1:], dots[:, 1:])
        energy = np.einsum("mk,mk->m", patches, patches)
        return np.asarray((dots[:, 0] - explained + self._of_energy * energy) / 2)

    def find(self, tile: np.ndarray) -> list[Detection]:
        """The best placement, if it is good enough."""
        rows, columns = max(tile.shape[0] // CELL - 1, 1), max(tile.shape[1] // CELL - 1, 1)
        grid = np.mgrid[:rows, :columns][::-1].reshape(2, -1).T * CELL + 2.5
        costs = self.part_costs(self._texture.read(tile, grid)) / _TEMPERATURE
        costs = np.minimum(costs, _WORST_PART).reshape(-1, rows, columns)
        total, cells = best_placement(costs, self._springs)
        if (score := -total / len(cells)) < self._threshold:
            return []
        found, usual = as_complex(cells * CELL + 2.5), as_complex(self._shape * CELL)
        centred = usual - usual.mean()
        turn = np.vdot(centred, found) / np.vdot(centred, centred)
        centre = found.mean() - turn * usual.mean()
        box = Box(
            float(centre.real), float(centre.imag), FACE * float(abs(turn)), float(np.angle(turn))
        )
        return [Detection(score, box)]
