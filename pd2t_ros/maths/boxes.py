"""Square, rolled boxes, and the box that a shape lies in."""

import math
from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """A square in the image: its centre and side in pixels, and its clockwise roll in radians."""

    x: float
    y: float
    size: float
    roll: float = 0.0

    def grown(self, factor: float) -> "Box":
        return Box(self.x, self.y, self.size * factor, self.roll)

    def distance(self, other: "Box") -> float:
        """Centre to centre, in sides of the larger box."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.size, other.size)

    def to_image(self, pixels: int) -> np.ndarray:
        """The 2 x 3 similarity from a crop of this box, `pixels` wide, to the image."""
        step, middle = self.size / pixels, (pixels - 1) / 2
        cos, sin = step * math.cos(self.roll), step * math.sin(self.roll)
        return np.array(
            [[cos, -sin, self.x - middle * (cos - sin)], [sin, cos, self.y - middle * (sin + cos)]]
        )


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply a 2 x 3 affine matrix to (n, 2) points."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def as_complex(points: np.ndarray) -> np.ndarray:
    """(..., n, 2) points as (..., n) complex numbers, for which a similarity is a product."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def as_points(numbers: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(numbers, np.complex128)[..., None].view(np.float64)


def box_around(points: np.ndarray, upright: np.ndarray) -> Box:
    """The tightest square round `points`, rolled as they are against the centred shape `upright`."""
    shape = as_complex(points)
    turn = complex(np.vdot(as_complex(upright), shape))
    turn = turn / abs(turn) if turn else 1
    level = shape / turn
    xs, ys = level.real.tolist(), level.imag.tolist()
    left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
    centre = complex(left + right, top + bottom) / 2 * turn
    size = max(right - left, bottom - top)
    return Box(centre.real, centre.imag, size, math.atan2(turn.imag, turn.real))


def diagonal(points: np.ndarray) -> float:
    """The diagonal of the shape's axis-aligned box: the unit of the 300-VW error."""
    return float(np.linalg.norm(np.ptp(points, axis=0)))
