"""Learns a markup's points as weighted means of a mesh's vertices."""

from collections.abc import Sequence

import numpy as np

from pd2t_ros.maths.boxes import diagonal

_RIDGE, _LOCAL_RIDGE = 2e-3, 1e-6  # for a sum over the examples; for their mean
_NEIGHBOURS = 16


def fit_mesh_map(
    meshes: Sequence[np.ndarray], shapes: Sequence[np.ndarray], local: Sequence[int]
) -> np.ndarray:
    """A row of weights for each point.

    The `local` points use only the vertices round them. From the whole mesh, a point learns how
    parts move together in photographs, which misplaces the lips of a grimace.
    """
    inputs, targets = [], []
    for mesh, shape in zip(meshes, shapes, strict=True):
        centre, size = mesh.mean(0), diagonal(shape)
        if np.linalg.norm(centre - shape.mean(0)) < 0.1 * size:  # else it is someone else's mesh
            inputs.append((mesh - centre).T / size)
            targets.append((shape - centre).T / size)
    x, y = np.concatenate(inputs), np.concatenate(targets)
    weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y).T
    weights += (1 - weights.sum(1, keepdims=True)) / x.shape[1]
    for point in local:
        weights[point] = _local_weights(x - y[:, point, None])
    return np.asarray(weights)


def _local_weights(offsets: np.ndarray) -> np.ndarray:
    """The weights, with a sum of 1, by which the nearest vertices' `offsets` cancel best."""
    nearest, weights = (offsets**2).sum(0).argsort()[:_NEIGHBOURS], np.zeros(offsets.shape[1])
    moments = offsets[:, nearest].T @ offsets[:, nearest] / len(offsets)
    weights[nearest] = np.linalg.inv(moments + _LOCAL_RIDGE * np.eye(_NEIGHBOURS)).sum(1)
    return np.asarray(weights / weights.sum())
