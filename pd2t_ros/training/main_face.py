"""Finds the face in a picture of one person, with a trained model."""

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import grey_region
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.folder import Model
from pd2t_ros.stages.detector.windows import covering, levels, search

_SMALLEST_FACE = 0.25  # of the picture
_GOOD = 0.7  # the confidence at which the search ends


def main_face(image: np.ndarray, model: Model) -> tuple[Fit, float]:
    """The best fit and its confidence. The middle of the picture is tried first."""
    height, width = image.shape[:2]
    best = settled_fit(image, Box(width / 2, 0.55 * height, 0.65 * min(width, height)), model)
    if best[1] > _GOOD:
        return best
    sizes = levels(width, height, _SMALLEST_FACE, model.finder)
    windows = [each for size in sizes for each in covering(width, height, size, 0.0, model.finder)]
    if found := search(windows, image, model.finder):
        return max(best, settled_fit(image, max(found).box, model), key=lambda pair: pair[1])
    return best


def settled_fit(image: np.ndarray, box: Box, model: Model, rounds: int = 3) -> tuple[Fit, float]:
    view = grey_region(image, box.x, box.y, 4 * box.size, 4 * box.size)
    for _ in range(rounds):
        fit = model.locator.locate([view], [box])[0]
        box = fit.box
    return fit, model.scorer.score([view], [fit])[0]
