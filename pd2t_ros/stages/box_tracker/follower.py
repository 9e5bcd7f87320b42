"""Carries one track's box from frame to frame."""

from dataclasses import dataclass

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.correlation import CorrelationFilter
from pd2t_ros.maths.views import View
from pd2t_ros.models.fits import Fit
from pd2t_ros.stages.lap import Track, view_round


@dataclass(frozen=True)
class Tuning:
    """Chosen on clips animated from training pictures."""

    momentum: float = 0.7  # the share of the last move that is expected again
    longest_move: float = 0.7  # boxes; a longer one is a jump, and has no momentum
    at_rest: float = 0.025  # boxes; a box that moved less stays, so its crop does not flicker
    most_growth: float = 1.6  # of a fit over its detection, whose view then cuts the face off


_TUNING = Tuning()


class Follower:
    def __init__(self, track: Track, next_image: np.ndarray) -> None:
        self._box = track.fit.box if track.fit else track.box
        outgrown = self._box.size > _TUNING.most_growth * track.box.size
        view = view_round(next_image, self._box) if outgrown else track.view
        self._filter = CorrelationFilter(view, self._box)
        self._fit: Fit | None = None  # the last accepted one
        self._was_accepted = False
        self.unreported_for = 0.0  # seconds

    def follow(self, track: Track, image: np.ndarray) -> tuple[Box, View]:
        """Learn where the finished `track` was, and look for it in the next image."""
        box = track.box
        if track.accepted and track.fit:
            self._fit, box = track.fit, track.fit.box
        moved = complex(box.x - self._box.x, box.y - self._box.y)
        steady = self._was_accepted and track.accepted
        step = _TUNING.momentum * moved * (steady and abs(moved) < _TUNING.longest_move * box.size)
        self._box, self._was_accepted = box, track.accepted
        self._filter.learn(box)

        guess = Box(box.x + step.real, box.y + step.imag, box.size, box.roll)
        view = view_round(image, guess)
        found = self._filter.follow(view, guess)
        return track.box if max(found.difference(track.box)) < _TUNING.at_rest else found, view

    def fit_at(self, box: Box) -> Fit | None:
        """The last accepted fit, moved to the box."""
        if (fit := self._fit) is None:
            return None
        points = fit.points + (box.x - fit.box.x, box.y - fit.box.y)
        return fit._replace(points=points, box=fit.box._replace(x=box.x, y=box.y))
