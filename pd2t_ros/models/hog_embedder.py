"""The embedder of a model with no network for it: HOG at some parts, through discriminants."""

from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.hog import describe, histograms
from pd2t_ros.models.embedders import unit
from pd2t_ros.models.fits import Portrait
from pd2t_ros.models.manifest import Calibration
from pd2t_ros.models.samples import Sample

_FACE, _SIDE = 56, 4  # pixels across the face, and cells across a descriptor
_INWARDS = 0.2  # parts move towards the middle, away from the background
# A model trained on its own subjects has them in its cohort, so their score there is capped.
_CALIBRATION = Calibration(even=0.34, spread=0.025, neighbours=5, most_cohort_score=0.4)


def part_features(portrait: Portrait, parts: np.ndarray) -> np.ndarray:
    pixels, points = portrait.scaled(_FACE)
    places = (1 - _INWARDS) * points[parts] + _INWARDS * points.mean(0)
    return describe(histograms(pixels), places, _SIDE)


class HogEmbedder(NamedTuple):
    """For each part, the directions in which subjects differ most, and light and blur least."""

    parts: np.ndarray
    means: np.ndarray  # (parts, d)
    projections: np.ndarray  # (parts, k, d)
    cohort: np.ndarray  # the embeddings of some subjects from training

    @property
    def calibration(self) -> Calibration:
        return _CALIBRATION

    def embed(self, sample: Sample) -> np.ndarray:
        centred = part_features(sample.portrait(), self.parts) - self.means
        parts = (self.projections @ centred[..., None])[..., 0]
        weights = (sample.visibility[self.parts] + 0.01) / np.sqrt((parts**2).sum(1) + 1e-6)
        return unit((parts * weights[:, None]).ravel())
