"""Random patches of an example's eyes and mouth, as the localiser would place them."""

import cmath
from typing import NamedTuple

import cv2
import numpy as np

from pd2t_ros.maths.boxes import box_around
from pd2t_ros.maths.views import View
from pd2t_ros.models.blendshapes import NAMES
from pd2t_ros.models.detail import patch_boxes
from pd2t_ros.training.crops import bulged
from pd2t_ros.training.dataset import Dataset
from pd2t_ros.training.degrade import degrade, to_grey
from pd2t_ros.training.detail.network import PIXELS
from pd2t_ros.training.example import Example

_GREY, _COVERED = 0.25, 0.15  # shares of the examples
_BLUR = 0.8
_TWISTED, _TWIST = 0.3, 1.8  # the share of mouths that are pulled awry, and how hard
_OF_MOUTH = [name.startswith(("mouth", "jaw")) for name in NAMES]


class Patches(NamedTuple):
    pixels: np.ndarray  # (3, 3, PIXELS, PIXELS)
    points: np.ndarray  # as the network gives them
    weights: np.ndarray
    gaze: np.ndarray
    blendshapes: np.ndarray
    turns: np.ndarray  # for each point, the 2 x 2 way from its patch to a face of unit size


class PatchMaker:
    def __init__(self, data: Dataset) -> None:
        self._data, self.eyes = data, data.recipe.augmentation.eyes
        self.mouth = data.recipe.mouth_points()
        iris = data.recipe.markup.points
        self._parts = [[*self.eyes[0], iris], [*self.eyes[1], iris + 1], self.mouth]
        self.order = [point for part in self._parts for point in part]

    def cut(self, example: Example, rng: np.random.Generator, force: float) -> Patches:
        """A `force` of 1 is the localiser's usual error; 0 leaves the picture unspoilt too."""
        true_box = box_around(example.points, self._data.mean_shape)
        growth, turn = force * rng.normal(0, (0.07, 0.05))
        face = true_box._replace(size=true_box.size * np.exp(growth), roll=true_box.roll + turn)
        centres = np.array([example.points[part].mean(0) for part in (*self.eyes, self.mouth)])
        boxes = patch_boxes(centres + force * face.size * rng.normal(0, 0.016, (3, 2)), face)
        view, points = View(example.image), np.r_[example.points, example.irises]
        crops = [view.crop(box, PIXELS) for box in boxes]
        if force and rng.random() < _COVERED:
            which = rng.integers(3)
            marks = boxes[which].to_crop(example.points, PIXELS)
            crops[which] = self._data.occlude(crops[which], marks, rng)[0]

        pairs = list(zip(boxes, self._parts, strict=True))
        placed = np.concatenate([box.to_crop(np.nan_to_num(points[p]), PIXELS) for box, p in pairs])
        blendshapes = example.blendshapes
        if force and rng.random() < _TWISTED:
            grid, placed[-len(self.mouth) :] = bulged(
                placed[-len(self.mouth) :], PIXELS, _TWIST, rng
            )
            crops[2] = cv2.remap(crops[2], grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            blendshapes = np.where(_OF_MOUTH, np.nan, blendshapes)
        strip = _spoilt(np.vstack(crops), rng) if force else np.vstack(crops)
        iris_weights = [example.weights[eye].min() for eye in self.eyes]
        weights = np.r_[example.weights, iris_weights] * np.isfinite(points[:, 0])
        gaze = complex(*example.gaze) * cmath.rect(1, -face.roll)
        turns = [box.to_image(PIXELS)[:, :2] / true_box.size for box in boxes]
        return Patches(
            strip.reshape(3, PIXELS, PIXELS, 3).transpose(0, 3, 1, 2),
            placed,
            weights[self.order],
            np.array([gaze.real, gaze.imag]),
            blendshapes,
            np.repeat(turns, [len(part) for part in self._parts], 0),
        )


def _spoilt(strip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < _GREY:
        return cv2.cvtColor(degrade(to_grey(strip, rng), rng, _BLUR), cv2.COLOR_GRAY2BGR)
    saturation = rng.uniform(0.4, 1.3)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(rng.normal(0, 0.1, (3, 1)))
    return degrade(cv2.transform(strip, mix), rng, _BLUR)
