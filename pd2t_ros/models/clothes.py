"""The colours that someone wears, which help to tell people apart within one sitting."""

import cv2
import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View

_BELOW, _WIDTH = 1.05, 1.6  # boxes: from the face's centre to the patch's, and across the patch
_COLUMNS, _ROWS = 12, 4
_BINS = np.arange(6, dtype=np.float32)
_LEAST_CHROMA = 2.0  # levels; a grey camera may send its pictures as colour ones


def clothes_of(thumbnail: View, box: Box) -> np.ndarray | None:
    """A unit vector: the root of a colour histogram. None if the frame shows no such colours."""
    if thumbnail.pixels.ndim == 2 or abs(np.sin(box.roll / 2)) > 0.5:
        return None
    step, middle = box.size * _WIDTH / _COLUMNS, box.y + _BELOW * box.size
    rows = middle + step * (np.arange(_ROWS) - (_ROWS - 1) / 2)
    shown = int((rows < len(thumbnail.pixels) * thumbnail.step).sum())
    if shown < _ROWS / 2:
        return None
    patch = thumbnail.warp(complex(box.x, middle), step, _COLUMNS, _ROWS)[:shown]
    luma, *chroma = cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb).reshape(-1, 3).T.astype(np.float32)
    if np.abs(np.subtract(chroma, 128)).max() < _LEAST_CHROMA:
        return None
    # Chroma is taken against luma, so that a shadow changes it little.
    shares = np.array([np.sqrt(luma / 255), *(0.5 + 2 * (c - 128) / (luma + 30) for c in chroma)])
    votes = np.exp(-2 * (shares.clip(0, 1)[..., None] * _BINS[-1] - _BINS) ** 2)
    votes /= votes.sum(2, keepdims=True)
    histogram = np.einsum("na,nb,nc->abc", *votes).ravel()
    return np.asarray(np.sqrt(histogram / len(luma)), np.float32)
