"""Saved people: portraits and points, from which any release can rebuild its models."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.models.arrays import Arrays, save_arrays
from pd2t_ros.models.fits import PORTRAIT_FACE, PORTRAIT_PIXELS, Portrait

FORMAT, SUFFIX = 1, ".person"
_MOST_SAMPLES = 1000


def save_person(path: Path, name: str, samples: Sequence[Portrait]) -> None:
    if not samples:
        raise InputError("nothing has been learned of this person yet, so there is nothing to save")
    portraits, points, visibility = (np.array(column) for column in zip(*samples, strict=True))
    arrays = {"portraits": portraits, "points": points, "visibility": visibility.astype(np.float32)}
    save_arrays(path, {"format": FORMAT, "name": name, **arrays}, private=True)


def load_person(path: Path, points: int) -> tuple[str, list[Portrait]]:
    arrays = Arrays(path)
    if arrays["format"].tolist() != FORMAT:
        raise InputError(f"{path} has format {arrays['format']}, and this release reads {FORMAT}")
    portraits, shapes, visibility = arrays["portraits"], arrays["points"], arrays["visibility"]
    if shapes.ndim == 3 and shapes.shape[1] != points:
        raise InputError(f"{path} was saved with a model of {shapes.shape[1]} points, not {points}")
    count = portraits.size // PORTRAIT_PIXELS**2
    expected = (count, PORTRAIT_PIXELS, PORTRAIT_PIXELS), (count, points, 2), (count, points)
    if (
        (portraits.shape, shapes.shape, visibility.shape) != expected
        or [each.dtype.name for each in (portraits, shapes, visibility)]
        != ["uint8", "float64", "float32"]
        or not 0 < count <= _MOST_SAMPLES
        or np.abs(shapes).max() > 2 * PORTRAIT_PIXELS
        or np.ptp(shapes, axis=1).max(1).min() < PORTRAIT_FACE / 4
    ):
        raise InputError(f"{path} is damaged: its portraits and points do not agree")
    return str(arrays["name"]), list(map(Portrait, portraits, shapes, visibility.clip(0, 1)))
