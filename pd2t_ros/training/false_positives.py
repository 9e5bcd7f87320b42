"""False positives: the places in faceless pictures that the detector takes for faces."""

import math

import numpy as np
from rich.progress import track

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View
from pd2t_ros.models.fits import Finder
from pd2t_ros.stages.detector.windows import covering, levels
from pd2t_ros.stages.lap import SAME_PLACE

FalsePositive = tuple[View, Box]
_A_PASS = 4  # the likeliest places that are kept


def find_false_positives(finder: Finder, pictures: list[np.ndarray]) -> list[FalsePositive]:
    """Every picture is searched on each of its sides, and mirrored."""
    false_positives = []
    for picture in track(pictures, "Finding what looks like a face and is none"):
        for grey in (picture, np.ascontiguousarray(picture[:, ::-1])):
            view, (height, width) = View(grey), grey.shape
            for quarters in range(4):
                windows = [
                    window
                    for size in levels(width, height, 0.05, finder)
                    for window in covering(width, height, size, quarters * math.pi / 2, finder)
                ]
                kept: list[Box] = []
                for _, box in sorted(
                    (found for each in windows for found in each.search(grey, finder)), reverse=True
                ):
                    if len(kept) < _A_PASS and all(
                        box.distance(other) > SAME_PLACE for other in kept
                    ):
                        kept.append(box)
                false_positives += [(view, box) for box in kept]
    return false_positives
