"""Draws faces on a frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from pd2t_ros.faces import Face

_COLOURS = (
    (120, 255, 80),
    (255, 200, 60),
    (80, 200, 255),
    (255, 120, 230),
    (90, 255, 255),
    (255, 255, 255),
)
_HIDDEN, _AXES = (60, 60, 255), ((80, 80, 255), (80, 255, 80), (255, 140, 60))
_SHIFT = 4  # OpenCV draws at fractions of a pixel


def colour_of(id: int) -> tuple[int, int, int]:
    return _COLOURS[id % len(_COLOURS)]


def in_colour(image: np.ndarray) -> np.ndarray:
    """A BGR copy."""
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()


def draw_faces(
    image: np.ndarray, faces: Sequence[Face], outline: Sequence[Sequence[int]] = ()
) -> np.ndarray:
    """Each id has its colour, hidden points are red, and the pose's axes stand above the face."""
    canvas = in_colour(image)
    for face in faces:
        colour, size = colour_of(face.id), face.box.size
        thickness, known = max(1, round(size / 160)), np.isfinite(face.points).all(1)
        points = _fixed(face.points)
        chains = [points[list(chain)] for chain in outline if known[list(chain)].all()]
        cv2.polylines(canvas, chains, False, colour, thickness, cv2.LINE_AA, _SHIFT)
        radius = round(2**_SHIFT * max(size / (120 if outline else 70), 0.6))
        for point, visibility in zip(
            points[known].tolist(), face.visibility[known].tolist(), strict=True
        ):
            cv2.circle(
                canvas,
                point,
                radius,
                colour if visibility >= 0.5 else _HIDDEN,
                -1,
                cv2.LINE_AA,
                _SHIFT,
            )
        corner = np.nanmin(face.points, 0) - (0, 0.25 * size)
        label, scale = f"{face.name or face.id}: {face.confidence:.0%}", max(0.35, size / 260)
        place = np.maximum(corner, (0, 30 * scale)).astype(int).tolist()
        cv2.putText(
            canvas, label, place, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, thickness, cv2.LINE_AA
        )
        if face.pose:
            origin = np.array([face.points[:, 0].max(), corner[1]])
            for axis, ink in zip(face.pose.rotation.T * [[1], [-1], [-1]], _AXES, strict=True):
                ends = _fixed(np.array([origin, origin + 0.25 * size * axis[:2]]))
                cv2.polylines(canvas, [ends], False, ink, thickness, cv2.LINE_AA, _SHIFT)
    return canvas


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.asarray((np.nan_to_num(points).clip(-1e6, 1e6) * 2**_SHIFT).round(), np.int32)
