"""Cuts a face as recognition networks want it: with five of its points at fixed places."""

import cv2
import numpy as np

from pd2t_ros.maths.boxes import as_complex

# The eyes, the tip of the nose and the corners of the mouth, in shares of the crop's side.
INTEL = np.array(
    [(0.3156, 0.4616), (0.6826, 0.4616), (0.5003, 0.6405), (0.3495, 0.8247), (0.6534, 0.8247)]
)
ARCFACE = np.array(
    [(0.3419, 0.4616), (0.6565, 0.4598), (0.5002, 0.6405), (0.3710, 0.8247), (0.6315, 0.8233)]
)


def similarity_onto(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The 2 x 3 similarity that carries (n, 2) points nearest to their targets."""
    source, target = as_complex(points), as_complex(targets)
    centred = source - source.mean()
    turn = np.vdot(centred, target) / (np.vdot(centred, centred) + 1e-9)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def aligned(image: np.ndarray, points: np.ndarray, targets: np.ndarray, side: int) -> np.ndarray:
    """A square crop in which `points` lie at `targets`, in its pixels. Edges repeat."""
    matrix = similarity_onto(points, targets)
    return cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
