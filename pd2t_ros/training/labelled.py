"""Finds the labels of training pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.formats.labels import read_annotations
from pd2t_ros.formats.pts import read_pts


def find_labels(pictures: Sequence[Path], labels: Path | None) -> list[tuple[Path, np.ndarray]]:
    """From one COCO or CSV file, or else from the .pts beside each picture that has one."""
    if labels:
        annotations = read_annotations(labels, pictures)
        if annotations.frames > len(pictures):
            raise InputError(
                f"{labels} labels picture {annotations.frames}, and there are {len(pictures)}"
            )
        found = [(pictures[annotation.frame - 1], annotation.points) for annotation in annotations]
    else:
        beside = (
            (path, pts) for path in pictures for pts in map(path.with_suffix, (".pts", ".PTS"))
        )
        found = list({path: read_pts(pts) for path, pts in beside if pts.exists()}.items())
    if not found:
        raise InputError(
            f"none of the {len(pictures)} pictures has a label: a .pts beside it, or one in "
            "--labels"
        )
    return [(path, points) for path, points in found if np.isfinite(points).all(1).sum() >= 3]
