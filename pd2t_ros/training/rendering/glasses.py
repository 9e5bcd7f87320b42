"""Glasses for a rendered head. They stand off the face, so they leave the eyes as it turns."""

import cv2
import numpy as np

from pd2t_ros.training.rendering.face_kit import SKIN, FaceKit

_STEPS = 32  # points along each wire
_EAR = 1.0  # its depth, in the kit's centimetres
_SHIFT = 3  # OpenCV's fractional bits


def random_glasses(kit: FaceKit, head: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The bridge, then a rim and an arm for each side: (5, _STEPS, 3), in the kit's space."""
    pupils, (x, y, z) = head[kit.pupils], head[SKIN].T
    reach, (_, level, front) = np.ptp(pupils[:, 0]) / 2, pupils.mean(0)
    temple = np.abs(x[(np.abs(y - level) < 1) & (z < -3)]).max() + 0.4
    slipped = rng.exponential(0.4)
    width, height = reach - rng.uniform(0.4, 0.8), rng.uniform(1.3, 2.5)
    turns = np.linspace(0, 2 * np.pi, _STEPS)
    circle = np.c_[np.cos(turns), np.sin(turns)]
    outline = np.sign(circle) * np.abs(circle) ** rng.uniform(0.45, 1) * (width, height)
    outline += (reach + 0.3, level + 0.3 * height + slipped)
    plane = front - rng.uniform(1.6, 2.4) - 0.5 * slipped
    rim = np.c_[outline, plane + rng.uniform(0, 0.025) * outline[:, 0] ** 2]
    hinge, inner, mirror = rim[-3], rim[_STEPS // 2 + 1], np.array([-1, 1, 1])
    arm = np.linspace(hinge, (temple, level - 0.3, _EAR), _STEPS)
    arm[:, 0] = np.interp(arm[:, 2], (hinge[2], hinge[2] + 2), (hinge[0], temple))
    bridge = np.linspace(inner, inner * mirror, _STEPS)
    return np.array([bridge, rim, arm, rim * mirror, arm * mirror], np.float32)


def paint_glasses(
    image: np.ndarray, wires: np.ndarray, depth: np.ndarray, rng: np.random.Generator
) -> None:
    """`wires` are as the camera sees them; the head hides what lies behind it."""
    columns, rows = np.moveaxis(wires[..., :2].round().clip(0, len(depth) - 1).astype(int), -1, 0)
    shown = (wires[..., 2] < depth[rows, columns])[:, 1:]
    ends = (np.stack([wires[:, :-1, :2], wires[:, 1:, :2]], 2)[shown] * 2**_SHIFT).astype(np.int32)
    mask = np.zeros(depth.shape, np.uint8)
    cv2.polylines(mask, list(ends), False, 255, int(rng.choice([1, 1, 2, 3])), cv2.LINE_AA, _SHIFT)
    colour = rng.choice([15, 15, 50, 170]) * rng.uniform(0.6, 1.2, 3)
    image += (mask[..., None] / 255 * (colour - image)).astype(np.float32)
