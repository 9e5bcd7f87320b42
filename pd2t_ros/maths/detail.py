"""The detail of a grey picture, without the slow changes that light makes."""

import numpy as np

from pd2t_ros.maths.compiled import kernel


@kernel
def band_pass(grey: np.ndarray) -> np.ndarray:
    """A blur of 3 x 3, less a wider one. Rows are run together, which spoils only the border."""
    width, flat = grey.shape[1], grey.reshape(-1)
    margin, length = 3 * width + 3, len(flat)
    levels = np.empty(length + 2 * margin, np.float32)
    spare = np.empty_like(levels)
    levels[:margin], levels[margin + length :] = flat[0], flat[-1]
    inner = levels[margin:]
    for i in range(length):
        inner[i] = flat[i]
    # Each pass starts where its window does, so the picture moves towards the array's start.
    valid = len(levels)
    for source, target, step in ((levels, spare, 1), (spare, levels, width)):
        middle, last = source[step:], source[2 * step :]
        valid -= 2 * step
        for i in range(valid):
            target[i] = np.float32(0.25) * (source[i] + last[i]) + np.float32(0.5) * middle[i]
    a, b, c, d = levels[1:], levels[2:], levels[3:], levels[4:]
    for i in range(length + 4 * width):
        spare[i] = levels[i] + a[i] + b[i] + c[i] + d[i]
    a, b, c, d = spare[width:], spare[2 * width :], spare[3 * width :], spare[4 * width :]
    near, out = levels[2 * width + 2 :], np.empty(length, np.float32)
    for i in range(length):
        out[i] = near[i] - np.float32(0.04) * (spare[i] + a[i] + b[i] + c[i] + d[i])
    return out.reshape(grey.shape)


@kernel
def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """The correlation of two pictures' detail."""
    ab = aa = bb = 1.0
    for y in range(2, len(one) - 2):
        for x in range(2, one.shape[1] - 2):
            a, b = _curvature(one, y, x), _curvature(other, y, x)
            ab, aa, bb = ab + a * b, aa + a * a, bb + b * b
    return float(ab / np.sqrt(aa * bb))


@kernel
def _curvature(grey: np.ndarray, y: int, x: int) -> float:
    near = float(grey[y - 1, x]) + grey[y + 1, x] + grey[y, x - 1] + grey[y, x + 1] + grey[y, x]
    far = float(grey[y - 2, x - 2]) + grey[y - 2, x + 2] + grey[y + 2, x - 2] + grey[y + 2, x + 2]
    return float(near / 5 - far / 4)
