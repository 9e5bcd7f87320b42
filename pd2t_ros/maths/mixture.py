"""Picks diverse samples with a Gaussian mixture (PD²T §2.4)."""

import numpy as np


def diverse(values: np.ndarray, count: int, first: int = 0) -> list[int]:
    """Indices of `count` rows: the `first` rows, then the likeliest row of each other component.

    The mixture is spherical and starts from the farthest rows, so that it needs no seed.
    """
    if len(values) <= count:
        return list(range(len(values)))
    values = values.reshape(len(values), -1) - values.mean(0).ravel()
    means = values[farthest(values, count, first)]
    for _ in range(2):
        distances = _squared_distances(values, means)
        nearest = distances.min(1, keepdims=True)
        shares = np.exp((nearest - distances) / (0.2 * nearest.mean() + 1e-12)) + 1e-12
        shares /= shares.sum(1, keepdims=True)
        means = shares.T @ values / shares.sum(0)[:, None]
    chosen, distances = list(range(first)), _squared_distances(values, means)
    distances[:first] = np.inf
    for component in range(first, count):
        chosen.append(int(distances[:, component].argmin()))
        distances[chosen[-1]] = np.inf
    return sorted(chosen)


def farthest(values: np.ndarray, count: int, first: int = 0) -> list[int]:
    """The `first` rows, or else the most central; then each row farthest from those before."""
    chosen = list(range(first)) or [int(((values - values.mean(0)) ** 2).sum(1).argmin())]
    distances = _squared_distances(values, values)
    gaps = distances[chosen].min(0)
    while len(chosen) < min(count, len(values)):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances[chosen[-1]])
    return chosen


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum((a**2).sum(1)[:, None] - 2 * a @ b.T + (b**2).sum(1), 0))
