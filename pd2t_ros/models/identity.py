"""Signatures: what tells one subject's portraits from those of subjects in general."""

from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.hog import describe, histograms
from pd2t_ros.models.fits import Portrait

_NEAREST = 5
_MOST_FAMILIAR = 0.4  # a model trained on its own subjects has them in its cohort
_FACE, _SIDE = 56, 4
_INWARDS = 0.2  # parts move towards the middle, away from the background


def identity_features(sample: Portrait, parts: np.ndarray) -> np.ndarray:
    pixels, points = sample.scaled(_FACE)
    places = (1 - _INWARDS) * points[parts] + _INWARDS * points.mean(0)
    return describe(histograms(pixels), places, _SIDE)


class Signer(NamedTuple):
    """For each part, the directions in which subjects differ most and light and blur least."""

    parts: np.ndarray
    means: np.ndarray  # (parts, d)
    projections: np.ndarray  # (parts, k, d)
    cohort: np.ndarray  # the signatures of some subjects from training

    def sign(self, sample: Portrait) -> np.ndarray:
        """A unit vector. Its dot product with another is near 0 for strangers."""
        centred = identity_features(sample, self.parts) - self.means
        parts = (self.projections @ centred[..., None])[..., 0]
        weights = (sample.visibility[self.parts] + 0.01) / np.sqrt((parts**2).sum(1) + 1e-6)
        return unit((parts * weights[:, None]).ravel())

    def familiarity(self, signature: np.ndarray) -> float:
        """How like its nearest strangers a signature is. Pose and light explain this much."""
        nearest = np.sort(self.cohort @ signature)[-_NEAREST:]
        return min(float(nearest.mean()), _MOST_FAMILIAR)


def unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / np.sqrt(vector @ vector + 1e-12), np.float32)
