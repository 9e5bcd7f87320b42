"""A quick estimate of yaw, and the three ranges of it in which appearance is learned apart."""

import math

import numpy as np

from pd2t_ros.maths.compiled import kernel

_FRONTAL = math.radians(30)  # as in Peng's three views
_OVERLAP = math.radians(8)  # a sample this near to a border teaches both of its sides
FRONTAL_RANGE = 0


class YawEstimator:
    """Weak perspective on the model's 3D head. A model without one has only the frontal range."""

    def __init__(self, solid: np.ndarray | None, rigidity: np.ndarray | None) -> None:
        self._to_affine = None
        if solid is not None and rigidity is not None:
            weights = np.sqrt(rigidity)
            design = np.c_[solid, np.ones(len(solid))] * weights[:, None]
            self._to_affine = np.ascontiguousarray((np.linalg.pinv(design) * weights)[:3], float)

    def __call__(self, points: np.ndarray) -> float:
        """Radians, whatever the face's roll."""
        return 0.0 if self._to_affine is None else _yaw(self._to_affine, points)


def range_of(yaw: float) -> int:
    """-1, 0 or 1."""
    return (yaw > _FRONTAL) - (yaw < -_FRONTAL)


def ranges_taught_by(yaw: float) -> list[int]:
    return sorted({range_of(yaw - _OVERLAP), range_of(yaw + _OVERLAP)})


@kernel
def _yaw(to_affine: np.ndarray, points: np.ndarray) -> float:
    across = down = back = 0j  # the head's three axes, as the picture shows them
    for index in range(len(points)):
        point = complex(points[index, 0], points[index, 1])
        across += to_affine[0, index] * point
        down += to_affine[1, index] * point
        back += to_affine[2, index] * point
    sideways = 1j * down.conjugate()
    return math.atan2((back * sideways).real, (across * sideways).real)
