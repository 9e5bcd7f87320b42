"""Histograms of oriented gradients, pooled once for a picture and read at any place in it."""

import cv2
import numpy as np

from pd2t_ros.maths.compiled import kernel

BINS = 8
CELL = 4  # pixels between the histograms of one descriptor


def histograms(grey: np.ndarray) -> np.ndarray:
    """(h / 2, w / 2, BINS) smooth histograms; the square root keeps strong edges from ruling."""
    pooled = cv2.GaussianBlur(_binned(np.ascontiguousarray(grey)), (3, 3), 0.9)
    return np.asarray(np.sqrt(pooled, out=pooled))


def describe(pooled: np.ndarray, places: np.ndarray, side: int = 3) -> np.ndarray:
    """For (..., 2) places in the picture, (..., side * side * BINS) centred, unit descriptors."""
    flat = np.ascontiguousarray(places, np.float64).reshape(-1, 2)
    return _describe(pooled, flat, side).reshape(*places.shape[:-1], -1)


@kernel
def _binned(grey: np.ndarray) -> np.ndarray:
    height, width = grey.shape
    bins = np.zeros(((height + 1) // 2, (width + 1) // 2, BINS), np.float32)
    for y in range(1, height - 1):
        row = bins[y // 2]
        for x in range(1, width - 1):
            across = np.float32(grey[y, x + 1]) - np.float32(grey[y, x - 1])
            down = np.float32(grey[y + 1, x]) - np.float32(grey[y - 1, x])
            # A gradient is split between the axis and the diagonal on either side of it.
            left, up, steep = int(across < 0), int(down < 0), int(abs(down) > abs(across))
            row[x // 2, left + steep * (2 + up - left)] += abs(abs(across) - abs(down))
            row[x // 2, 4 + left + 2 * up] += np.float32(1.414) * min(abs(across), abs(down))
    return bins


@kernel
def _describe(pooled: np.ndarray, places: np.ndarray, side: int) -> np.ndarray:
    height, width = pooled.shape[:2]
    length, stride = side * side * BINS, CELL // 2
    descriptors = np.empty((len(places), length), np.float32)
    for index in range(len(places)):
        out = descriptors[index]
        x = (places[index, 0] - 0.5) / 2 - stride * (side - 1) / 2
        y = (places[index, 1] - 0.5) / 2 - stride * (side - 1) / 2
        left, top = int(np.floor(x)), int(np.floor(y))
        fx, fy = np.float32(x - left), np.float32(y - top)
        for row in range(side):
            v = min(max(top + stride * row, 0), height - 2)
            for column in range(side):
                u = min(max(left + stride * column, 0), width - 2)
                start = (row * side + column) * BINS
                if fx == 0 and fy == 0:
                    for k in range(BINS):
                        out[start + k] = pooled[v, u, k]
                    continue
                for k in range(BINS):
                    upper = pooled[v, u, k] + fx * (pooled[v, u + 1, k] - pooled[v, u, k])
                    lower = pooled[v + 1, u, k] + fx * (
                        pooled[v + 1, u + 1, k] - pooled[v + 1, u, k]
                    )
                    out[start + k] = upper + fy * (lower - upper)
        total, squares = np.float32(0), np.float32(0)
        for k in range(length):
            total += out[k]
            squares += out[k] * out[k]
        mean = total / np.float32(length)
        # Part of the mean stays in the length, so that flat noise does not look like structure.
        gain = np.float32(1 / np.sqrt(squares - 0.95 * total * mean + 1))
        for k in range(length):
            out[k] = (out[k] - mean) * gain
    return descriptors
