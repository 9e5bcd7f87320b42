"""Who a track shows, from the evidence of several frames."""

import math
from collections.abc import Mapping

import numpy as np

from pd2t_ros.models.identity import Signer, unit
from pd2t_ros.models.networks import log_uncertainty
from pd2t_ros.stages.detector.subject import Subject
from pd2t_ros.stages.lap import Track

# A likeness is a cosine between signatures, less their familiarity. Its log likelihood ratio,
# against people in general, is _SLOPE * (likeness - EVEN).
_SLOPE, EVEN = 50.0, 0.26
_LAPSE, _DOUBT = 20.0, 0.1  # seconds of absence over which EVEN rises, and by how much
_CERTAIN, _MARGIN = 3.0, 3.0
_SURELY_NEW, _PATIENCE = 8, 24  # clear frames before a new id: if like nobody, and at most
_SHARP = -0.2  # the localiser's log doubt on a clear face


class Inquiry:
    def __init__(self, signer: Signer) -> None:
        self._signer = signer
        self._signature: np.ndarray | float = 0.0
        self._clear_frames, self._best = 0.0, -math.inf

    @property
    def stranger(self) -> bool:
        """Whether the track has been seen well enough to be sure that it is none of them."""
        unlike = self._best < -2 * _CERTAIN
        return self._clear_frames >= (_SURELY_NEW if unlike else _PATIENCE)

    def recognise(self, track: Track, missing: Mapping[int, Subject], elapsed: float) -> int | None:
        """Add the track's latest sample; return a missing subject's id, once that is sure."""
        assert track.sample is not None
        # Anyone looks like nobody when blurred, turned away or half hidden: that counts less.
        clarity = float(track.sample.visibility.mean()) ** 4
        if track.fit and track.fit.stated:
            clarity *= math.exp(-4 * max(log_uncertainty(track.fit) - _SHARP, 0))
        clarity = max(clarity, 0.15)
        self._signature = summed = 0.7 * self._signature + clarity * self._signer.sign(track.sample)
        self._clear_frames += clarity * max(1, 30 * min(elapsed, 0.2))  # slow cameras wait by time
        mean = unit(summed)
        familiarity = self._signer.familiarity(mean)
        ratios = sorted((_log_ratio(each, mean, familiarity), id) for id, each in missing.items())
        (self._best, id), runner_up = ratios[-1], ratios[-2][0] if len(ratios) > 1 else -math.inf
        # Two who are both very like it are one person, known twice.
        alone = self._best - runner_up > _MARGIN or (self.stranger and runner_up > 2 * _CERTAIN)
        return id if alone and self._best - math.log(len(ratios)) > _CERTAIN else None


def _log_ratio(subject: Subject, signature: np.ndarray, familiarity: float) -> float:
    """Someone just lost is likely to be back; the longer they are gone, the likelier a stranger."""
    gone = min(subject.absent_for / _LAPSE, 1) if subject.box else 1
    return _SLOPE * (subject.likeness(signature) - familiarity - EVEN - _DOUBT * gone)
