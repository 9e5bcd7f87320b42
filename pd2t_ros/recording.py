"""Runs the stages over the frames of a recording."""

from collections.abc import Iterator

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.formats.annotations import Annotations
from pd2t_ros.maths.boxes import Box, box_around, box_of
from pd2t_ros.sources.frames import Frame
from pd2t_ros.stages.chain import Chain
from pd2t_ros.stages.lap import Lap


def laps_of(
    frames: Iterator[Frame], chain: Chain, init: Annotations | None, mean_shape: np.ndarray
) -> Iterator[tuple[Frame, Lap]]:
    """Tracks also start wherever `init` has an annotation."""
    met = False
    for frame in frames:
        here = init.at(frame.number) if init else []
        starts = [box for each in here if (box := _box(each.points, mean_shape))]
        met |= bool(here)
        yield frame, chain.lap(frame.image, frame.seconds, starts, frame.camera)
    if init and not met:
        raise InputError(
            f"{init.path} labels frames {init.first} to {init.frames}, and none of them was read"
        )


def _box(points: np.ndarray, mean_shape: np.ndarray) -> Box | None:
    """From the model's markup, any other markup, or a box's corners."""
    known = points[~np.isnan(points[:, 0])]
    sides = np.ptp(known, axis=0)
    if sides.min() < 2:
        return None
    if len(known) == len(mean_shape):
        return box_around(known, mean_shape)
    return box_of(*known.min(0), *sides)
