"""A tree of springs between parts, and its best placement by distance transforms (PD²T §2.2)."""

from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.compiled import kernel

_TRIMMED = 0.03  # of the samples, at each end


class Springs(NamedTuple):
    """Each edge joins `children[i]` to `parents[i]`; parents come first, and 0 is the root."""

    children: np.ndarray
    parents: np.ndarray
    offsets: np.ndarray  # (edges, 2), child minus parent
    variances: np.ndarray  # (edges, 2)


def learn_springs(shapes: np.ndarray, least_variance: float) -> Springs:
    """The minimum spanning tree of (m, parts, 2) shapes, with trimmed means and variances."""
    count, cut = shapes.shape[1], round(_TRIMMED * len(shapes))
    pairs = np.sort(shapes[:, :, None] - shapes[:, None], 0)[cut : len(shapes) - cut]
    means, variances = pairs.mean(0), pairs.var(0) + least_variance
    # Length breaks the ties between springs that have not yet been seen to stretch.
    costs = variances.sum(2) + 1e-3 * (means**2).sum(2)
    children, parents = np.zeros((2, count - 1), np.int64)
    joined, nearest = np.arange(count) == 0, np.zeros(count, np.int64)
    for edge in range(count - 1):  # Prim's algorithm
        best = costs[np.arange(count), nearest]
        child = np.where(joined, np.inf, best).argmin()
        children[edge], parents[edge], joined[child] = child, nearest[child], True
        nearest[costs[:, child] < best] = child
    return Springs(children, parents, means[children, parents], variances[children, parents])


def best_placement(costs: np.ndarray, springs: Springs) -> tuple[float, np.ndarray]:
    """The least total of (parts, h, w) costs and springs, and the (parts, 2) cells that give it."""
    return _best_placement(costs.astype(np.float32, order="C"), *springs)


@kernel
def distance_transform(costs: np.ndarray, offset: float, variance: float) -> np.ndarray:
    """By rows, min over q of costs[q] + (q - p - offset)² / 2 variance; returned transposed."""
    rows, length = costs.shape
    out = np.empty((length, rows), np.float32)
    apexes, heights, bounds = np.empty(length, np.int64), np.empty(length), np.empty(length + 1)
    for row in range(rows):
        top = -1
        for q in range(length):  # the lower envelope of parabolas (Felzenszwalb and Huttenlocher)
            height, crossing = costs[row, q] * variance + 0.5 * q * q, -1e30
            while top >= 0:
                crossing = (height - heights[top]) / (q - apexes[top])
                if crossing > bounds[top]:
                    break
                top -= 1
            top += 1
            apexes[top], heights[top], bounds[top] = q, height, crossing if top else -1e30
        bounds[top + 1], top = 1e30, 0
        for p in range(length):
            while bounds[top + 1] < p + offset:
                top += 1
            out[p, row] = costs[row, apexes[top]] + (apexes[top] - p - offset) ** 2 / (2 * variance)
    return out


@kernel
def _best_placement(
    totals: np.ndarray,
    children: np.ndarray,
    parents: np.ndarray,
    offsets: np.ndarray,
    variances: np.ndarray,
) -> tuple[float, np.ndarray]:
    count, height, width = totals.shape
    for edge in range(count - 2, -1, -1):
        across = distance_transform(totals[children[edge]], offsets[edge, 0], variances[edge, 0])
        message = distance_transform(across, offsets[edge, 1], variances[edge, 1])
        parent = totals[parents[edge]]
        for y in range(height):
            for x in range(width):
                parent[y, x] += message[y, x]
    cells = np.zeros((count, 2), np.int64)
    least = _lowest_cell(totals[0], 0.0, 0.0, 0.0, 0.0, cells[0])
    for edge in range(count - 1):
        x, y = (
            cells[parents[edge], 0] + offsets[edge, 0],
            cells[parents[edge], 1] + offsets[edge, 1],
        )
        stiff_x, stiff_y = 0.5 / variances[edge, 0], 0.5 / variances[edge, 1]
        _lowest_cell(totals[children[edge]], x, y, stiff_x, stiff_y, cells[children[edge]])
    return least, cells


@kernel
def _lowest_cell(
    costs: np.ndarray, x: float, y: float, stiff_x: float, stiff_y: float, cell: np.ndarray
) -> float:
    least = 1e30
    for v in range(costs.shape[0]):
        for u in range(costs.shape[1]):
            cost = costs[v, u] + stiff_x * (u - x) ** 2 + stiff_y * (v - y) ** 2
            if cost < least:
                least, cell[0], cell[1] = cost, u, v
    return least
