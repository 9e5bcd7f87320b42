"""Tells subjects apart in labels: by an id of any usual name, or else by their places."""

import re
from collections.abc import Sequence

import numpy as np

_KINDS = ("face", "track", "person", "subject", "object", "instance")
ID_NAMES = (*(f"{kind}id" for kind in _KINDS), "track", "person", "subject", "identity")


def id_key(name: str) -> str:
    """Makes `Track ID` and `track_id` one of ID_NAMES."""
    return re.sub(r"[ _-]", "", name.casefold())


class Places:
    """Where each subject was last labelled."""

    def __init__(self) -> None:
        self.centres: dict[int, np.ndarray] = {}

    def note(self, id: int, points: np.ndarray) -> None:
        self.centres[id] = _centre(points)

    def match(self, shapes: Sequence[np.ndarray], taken: set[int]) -> list[int | None]:
        """For each shape, the subject who alone was there, if no other shape is near them."""
        ids = [id for id in self.centres if id not in taken]
        centres = np.array([self.centres[id] for id in ids]).reshape(-1, 2)
        near = np.array(
            [np.hypot(*(centres - _centre(shape)).T) <= _reach(shape) for shape in shapes]
        )
        clear = near & (near.sum(0) == 1) & (near.sum(1, keepdims=True) == 1)
        return [ids[row.argmax()] if row.any() else None for row in clear]


def _centre(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.asarray((np.nanmin(points, 0) + np.nanmax(points, 0)) / 2))


def _reach(points: np.ndarray) -> float:
    return 0.75 * float((np.nanmax(points, 0) - np.nanmin(points, 0)).max())
