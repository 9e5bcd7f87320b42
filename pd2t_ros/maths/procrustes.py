"""Similarity alignment of shapes."""

import numpy as np

from pd2t_ros.maths.boxes import as_complex, as_points


def align(shapes: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Move, turn and scale (..., n, 2) shapes onto the centred `target`, in its tangent space."""
    numbers, reference = as_complex(shapes), as_complex(target)
    centred = numbers - numbers.mean(-1, keepdims=True)
    similarity = centred @ reference.conj() / np.vdot(reference, reference)
    return as_points(centred / similarity[..., None])


def procrustes_mean(shapes: np.ndarray) -> np.ndarray:
    """Generalised Procrustes mean: centred, one unit across, and rolled as the average shape is."""
    centred = shapes - shapes.mean(1, keepdims=True)
    mean = (centred / np.linalg.norm(centred, axis=(1, 2), keepdims=True)).mean(0)
    for _ in range(3):
        mean = align(shapes, mean).mean(0)
    return np.asarray(mean / np.ptp(mean, axis=0).max())


def completed(points: np.ndarray, mean_shape: np.ndarray) -> np.ndarray:
    """Absent points, which are NaN, get the places that the mean shape suggests."""
    present = np.isfinite(points).all(1)
    design = np.c_[as_complex(mean_shape), np.ones(len(mean_shape))]
    guess = design @ np.linalg.lstsq(design[present], as_complex(points[present]), rcond=None)[0]
    return np.where(present[:, None], points, as_points(guess))
