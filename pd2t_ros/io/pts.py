"""The .pts files of 300-W and 300-VW, whose pixels count from 1."""

import re
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.io.text import parse_number, read_text


def read_pts(path: Path) -> np.ndarray:
    """Return (n, 2) points, with NaN for those marked absent."""
    text = read_text(path)
    body = re.search(r"\{(.*)\}", text, re.DOTALL)
    if body is None:
        raise InputError(f"{path} is not a complete .pts file: it has no points between {{ and }}")
    points = []
    for line in body[1].splitlines():
        cells = line.replace(";", " ").replace('"', " ").replace(", ", " ").split()
        if len(cells) == 1:
            cells = [cell for cell in cells[0].split(",") if cell]
        if len(cells) not in (0, 2):
            raise InputError(f"{path}: {line.strip()!r} is not a pair of numbers")
        points += [parse_number(cell, str(path)) for cell in cells]
    stated = re.search(r"n_points\W+(\d+)", text, re.IGNORECASE)
    if not points or (stated and 2 * int(stated[1]) != len(points)):
        raise InputError(f"{path} holds {len(points) // 2} points, which n_points does not match")
    return np.reshape(points, (-1, 2)) - 1


def write_pts(path: Path, points: np.ndarray) -> None:
    rows = "".join(f"{x:.3f} {y:.3f}\n" for x, y in (points + 1).tolist())
    path.write_text(f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n")
