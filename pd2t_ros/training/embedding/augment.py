"""New faces for the teacher to label, and worse pictures of them for the student to see."""

import cv2
import numpy as np

from pd2t_ros.maths.alignment import similarity_onto
from pd2t_ros.maths.boxes import transform
from pd2t_ros.training.degrade import degrade, to_grey
from pd2t_ros.training.embedding.faces import BORDER, TEACHER_PIXELS

_SIZE = TEACHER_PIXELS, TEACHER_PIXELS
_MIRROR_ORDER = [1, 0, 2, 4, 3]


def jittered(
    pixels: np.ndarray, points: np.ndarray, rng: np.random.Generator, stretch: float
) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's crop, as if its five points were a little off; mirrored half the time."""
    matrix = similarity_onto(points, points - BORDER + rng.normal(0, 1.8, points.shape))
    skew = rng.normal(0, stretch, (2, 2))
    matrix += np.c_[skew, -skew @ points.mean(0)]
    if rng.random() < 0.5:
        matrix[0] = (0, 0, TEACHER_PIXELS - 1) - matrix[0]
        points = points[_MIRROR_ORDER]
    crop = cv2.warpAffine(pixels, matrix, _SIZE, borderMode=cv2.BORDER_REPLICATE)
    return crop, transform(matrix, points)


def blended(
    one: np.ndarray,
    points: np.ndarray,
    other: np.ndarray,
    other_points: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Somebody new: a mix of two faces, or the top of one on the bottom of the other."""
    matrix = np.linalg.lstsq(np.c_[other_points, np.ones(5)], points, rcond=None)[0].T
    other = cv2.warpAffine(other, matrix, _SIZE, borderMode=cv2.BORDER_REPLICATE)
    gain = np.add(cv2.mean(one[48:112, 36:92]), 8) / np.add(cv2.mean(other[48:112, 36:92]), 8)
    other = cv2.transform(other, np.diag(gain[:3]))
    if rng.random() < 0.5:
        share = rng.uniform(0.25, 0.5)
        return cv2.addWeighted(one, 1 - share, other, share, 0)
    rows = np.arange(TEACHER_PIXELS, dtype=np.float32)[:, None] - np.float32(rng.uniform(66, 100))
    upper = np.repeat(0.5 - 0.5 * np.tanh(rows / 7), TEACHER_PIXELS, 1)
    return cv2.blendLinear(one, other, upper, 1 - upper)


def worsened(crop: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same person in other light, in grey, behind glasses or partly covered."""
    kind = rng.random()
    if kind < 0.17:
        crop = _with_glasses(crop, points, rng)
    elif kind < 0.23:
        crop = _covered(crop, rng)
    if rng.random() < 0.2:
        crop = to_grey(crop, rng)
    else:
        saturation = np.exp(rng.normal(0, 0.25))
        mix = saturation * np.eye(3) + (1 - saturation) / 3
        crop = cv2.transform(crop, mix * np.exp(rng.normal(0, 0.07, (3, 1))))
    if rng.random() < 0.55:
        crop = degrade(crop, rng, blur=0.8)
    return crop if crop.ndim == 3 else cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR)


def _with_glasses(crop: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    side, eyes = len(crop), points[:2] + rng.normal((0, 0.02), 0.012) * len(crop)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    half_width = max(abs(eyes[1, 0] - eyes[0, 0]), 0.1 * side) * rng.uniform(0.37, 0.46)
    rim = np.sign(circle) * np.abs(circle) ** rng.uniform(0.35, 1)  # from a rectangle to an oval
    rim *= half_width, side * rng.uniform(0.07, 0.13)
    lenses = [(eye + rim).round().astype(np.int32) for eye in eyes]
    ears = eyes + np.array([(-0.25, -0.04), (0.25, -0.04)]) * side
    bars = [(lenses[0][23], lenses[1][13]), (lenses[0][13], ears[0]), (lenses[1][23], ears[1])]

    tinted = cv2.fillPoly(
        crop.copy(), lenses, (rng.uniform(0, 230) + rng.normal(0, 12, 3)).tolist()
    )
    tint = rng.uniform(0, 0.55) ** 2
    crop = cv2.addWeighted(crop, 1 - tint, tinted, tint, 0)
    colour = (200 * rng.random() ** 3 + rng.normal(0, 12, 3)).tolist()
    lines = lenses + [np.array(bar, np.int32) for bar in bars]
    framed = cv2.polylines(crop.copy(), lines, True, colour, int(rng.choice([1, 1, 2, 3])), 16)
    opacity = rng.uniform(0.45, 1)
    return cv2.addWeighted(crop, 1 - opacity, framed, opacity, 0)


def _covered(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    centre, axes = len(crop) * rng.uniform(0, 1, 2), len(crop) * rng.uniform(0.15, 0.6, 2)
    colour = (rng.uniform(10, 240) + rng.normal(0, 25, 3)).tolist()
    outline = centre.tolist(), axes.tolist(), rng.uniform(0, 180)
    return cv2.ellipse(crop.copy(), outline, colour, -1)
