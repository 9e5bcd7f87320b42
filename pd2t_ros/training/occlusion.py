"""Things in front of a face: objects, hands, masks and dark glasses."""

import cv2
import numpy as np

from pd2t_ros.training.dataset import Dataset


def occlude(
    crop: np.ndarray, points: np.ndarray, data: Dataset, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Cover part of a grey crop; return it, and which points are covered."""
    size = len(crop)
    mask = np.zeros_like(crop)
    covers, kind = data.recipe.augmentation.covers, rng.random()
    centre = points[rng.integers(len(points))] + rng.normal(0, 0.12 * size, 2)
    if kind < 0.15 and covers:
        corners = points[covers[rng.integers(len(covers))]]
        corners = corners + rng.normal(0, 0.015 * size, corners.shape)
        cv2.fillConvexPoly(mask, cv2.convexHull(corners.astype(np.int32)), 255)
    elif kind < 0.35:
        _draw_hand(mask, centre, rng)
    elif kind < 0.7:
        axes = (size * rng.uniform(0.15, 0.75, 2)).tolist()
        cv2.ellipse(mask, (centre.tolist(), axes, rng.uniform(0, 180)), 255, -1)
    else:
        sides = (size * rng.uniform(0.12, 0.6, 2)).tolist()
        corners = cv2.boxPoints((centre.tolist(), sides, rng.choice([0, rng.uniform(0, 180)])))
        cv2.fillConvexPoly(mask, corners.astype(np.int32), 255)

    filling = texture(data.backgrounds, size, rng).astype(np.float32)
    if kind < 0.35 or rng.random() < 0.15:  # skin and cloth are nearly plain
        tone = crop.mean() * rng.uniform(0.7, 1.4) if kind > 0.15 else rng.uniform(10, 240)
        filling = (filling - filling.mean()) * np.float32(rng.uniform(0.05, 0.4)) + np.float32(tone)
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.7).astype(np.float32) / 255
    blended = np.clip(crop + alpha * (filling - crop), 0, 255).astype(np.uint8)
    columns, rows = np.clip(points.round().astype(int), 0, size - 1).T
    return blended, mask[rows, columns] > 0


def texture(pictures: list[np.ndarray], size: int, rng: np.random.Generator) -> np.ndarray:
    """A random square from one of the grey `pictures`."""
    picture = pictures[rng.integers(len(pictures))]
    side = max(1, int(min(picture.shape) * rng.uniform(0.15, 1)))
    top, left = (rng.integers(extent - side + 1) for extent in picture.shape)
    return cv2.resize(picture[top : top + side, left : left + side], (size, size))


def _draw_hand(mask: np.ndarray, palm: np.ndarray, rng: np.random.Generator) -> None:
    size, heading, spread = len(mask), rng.uniform(0, 2 * np.pi), rng.uniform(0.15, 0.35)
    cv2.circle(mask, palm.astype(int).tolist(), int(size * rng.uniform(0.08, 0.18)), 255, -1)
    for finger in range(rng.integers(1, 6)):
        angle = heading + finger * spread
        tip = palm + size * rng.uniform(0.3, 0.45) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(mask, palm.astype(int).tolist(), tip.astype(int).tolist(), 255, size // 13)
