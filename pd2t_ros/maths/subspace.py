"""Incremental PCA (PD²T Eq. 8, Peng Eq. 3), for one subspace or a stack of them."""

import math
from typing import NamedTuple

import numpy as np


class Subspace(NamedTuple):
    """Leading axes, written `...`, number independent subspaces, such as one for each part."""

    samples: float
    mean: np.ndarray  # (..., d)
    basis: np.ndarray  # (..., k, d); rows are orthonormal, or zero beyond the data's rank
    energy: np.ndarray  # (..., k): the sum of squares along each row
    dropped: np.ndarray  # (...): the sum of squares that truncation has left out

    @staticmethod
    def empty(shape: tuple[int, ...], components: int, dtype: type = np.float32) -> "Subspace":
        *stack, length = shape
        rows = min(components, length)
        shapes = shape, (*stack, rows, length), (*stack, rows), stack
        return Subspace(0.0, *(np.zeros(each, dtype) for each in shapes))

    @property
    def variances(self) -> np.ndarray:
        return np.asarray(self.energy / max(self.samples, 1))

    @property
    def noise(self) -> np.ndarray:
        """Probabilistic PCA's variance in each direction that the basis leaves out."""
        components, length = self.basis.shape[-2:]
        return np.asarray(self.dropped / (max(self.samples, 1) * max(length - components, 1)))

    def increment(self, new: np.ndarray, memory: float = math.inf) -> "Subspace":
        """Add (m, ..., d) samples, the old ones weighing as `memory` samples at most.

        With enough components and memory, the result is the batch PCA of all the samples.
        """
        new = new.astype(self.mean.dtype, copy=False)
        old = min(self.samples, memory)
        kept, total = old / max(self.samples, 1e-9), old + len(new)
        new_mean = new.mean(0) if len(new) > 1 else new[0]
        shift = new_mean - self.mean
        rows = [
            np.sqrt(kept * self.energy)[..., None] * self.basis,
            math.sqrt(old * len(new) / total) * shift[..., None, :],
        ]
        if len(new) > 1:
            rows.append(np.moveaxis(new - new_mean, 0, -2))
        energy, basis = _principal_rows(np.concatenate(rows, -2), self.energy.shape[-1])
        components = basis.shape[-2]
        dropped = kept * self.dropped + energy[..., components:].sum(-1)
        mean = self.mean + len(new) / total * shift
        return Subspace(total, mean, basis, energy[..., :components], dropped)

    def project(self, values: np.ndarray) -> np.ndarray:
        """(m, ..., d) values as (m, ..., k) coefficients."""
        return np.asarray((self.basis @ (values - self.mean)[..., None])[..., 0])


def _principal_rows(rows: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray]:
    """All squared singular values and the first right vectors, by the smaller eigenproblem."""
    columns = rows.swapaxes(-1, -2)
    wide = rows.shape[-2] <= rows.shape[-1]
    energy, vectors = np.linalg.eigh(rows @ columns if wide else columns @ rows)
    energy = np.maximum(energy[..., ::-1], 0)
    vectors = np.ascontiguousarray(vectors.swapaxes(-1, -2)[..., ::-1, :][..., :components, :])
    leading = energy[..., :components, None]
    real = leading > 100 * np.finfo(rows.dtype).eps * energy[..., :1, None] + 1e-20
    if wide:
        return energy, (real * vectors / np.sqrt(leading + 1e-30)) @ rows
    return energy, real * vectors
