"""The detail of a grey picture, which a change of light leaves the same."""

import numpy as np

from pd2t_ros.maths.compiled import kernel


@kernel
def band_pass(grey: np.ndarray) -> np.ndarray:
    """Detail of a few pixels, at even contrast."""
    near = _box_blur(_box_blur(grey.astype(np.float32), 0, 1), 1, 0)
    wide = _box_blur(near, 2, 2)
    detail, size = near.reshape(-1), wide.reshape(-1)
    for i in range(len(detail)):
        detail[i] -= size[i]
        size[i] = abs(detail[i])
    contrast = _box_blur(wide, 4, 4).reshape(-1)
    for i in range(len(detail)):
        detail[i] /= contrast[i] + np.float32(0.3)
    return near


@kernel
def _box_blur(image: np.ndarray, before: int, after: int) -> np.ndarray:
    """The mean of a square from `before` each pixel to `after` it; edges are repeated."""
    height, width = image.shape
    side, length = before + after + 1, height * (width + before + after)
    pitch = width + side - 1
    columns = np.zeros(length + side, np.float32)
    for y in range(height):
        row, enters = columns[y * pitch + before :], image[min(y + after, height - 1)]
        if y == 0:
            for k in range(-before, after + 1):
                for x in range(width):
                    row[x] += image[min(max(k, 0), height - 1), x]
        else:
            above, leaves = columns[(y - 1) * pitch + before :], image[max(y - before - 1, 0)]
            for x in range(width):
                row[x] = above[x] + enters[x] - leaves[x]
        for k in range(before):
            columns[y * pitch + k] = row[0]
        for k in range(after):
            row[width + k] = row[width - 1]
    sums = np.zeros(length, np.float32)
    for k in range(side):
        shifted = columns[k:]
        for i in range(length):
            sums[i] += shifted[i]
    out, share = np.empty_like(image), np.float32(1 / side**2)
    for y in range(height):
        row = sums[y * pitch :]
        for x in range(width):
            out[y, x] = row[x] * share
    return out


@kernel
def continuity(one: np.ndarray, other: np.ndarray, border: int) -> float:
    """The correlation of two pictures' coarse detail, inside a border."""
    ab = aa = bb = 1.0
    for y in range(border, len(one) - border, 3):
        for x in range(border, one.shape[1] - border, 3):
            a, b = _curvature(one, y, x), _curvature(other, y, x)
            ab, aa, bb = ab + a * b, aa + a * a, bb + b * b
    return float((ab - 1) / np.sqrt(aa * bb))


@kernel
def _curvature(grey: np.ndarray, y: int, x: int) -> float:
    middle = float(grey[y - 1, x]) + grey[y + 1, x] + grey[y, x - 1] + grey[y, x + 1]
    return float(middle - grey[y - 5, x] - grey[y + 5, x] - grey[y, x - 5] - grey[y, x + 5])
