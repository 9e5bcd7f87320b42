"""Stage 3: from boxes to landmarks."""

import math
from collections.abc import Sequence

from pd2t_ros.maths.boxes import Box, box_around
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.networks import log_uncertainty
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import Lap, Track

_HOPELESS = math.log(3.0)  # times the usual expected error


class Localiser:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._locator, self._mean_shape = settings, model.locator, model.mean_shape

    def step(self, lap: Lap) -> Lap:
        fits = self._locate(lap.tracks, [track.box for track in lap.tracks])
        for track, fit in zip(lap.tracks, fits, strict=True):
            box, new = track.box, track.sample is None
            for _ in range(2 if new else 1):
                if _was_poor(box, fit.box, 0.5 if new else 1) and log_uncertainty(fit) < _HOPELESS:
                    box, fit = fit.box, self._locate([track], [fit.box])[0]
            # A track's first fit gets a second opinion; offline there is time for one on every fit.
            if (new or self.settings.mode == "offline") and log_uncertainty(fit) < _HOPELESS * 0.7:
                fit = self._mean(fit, self._locator.locate([track.view], [fit.box], mirror=True)[0])
            track.fit = _within_frame(fit, lap.width, lap.height)
        return lap

    def _locate(self, tracks: Sequence[Track], boxes: Sequence[Box]) -> list[Fit]:
        return self._locator.locate([track.view for track in tracks], boxes) if tracks else []

    def _mean(self, one: Fit, other: Fit) -> Fit:
        points, uncertainty, visibility = (
            (a + b) / 2 for a, b in zip(one[:3], other[:3], strict=True)
        )
        return Fit(
            points, uncertainty, visibility, box_around(points, self._mean_shape), one.stated
        )


def _was_poor(box: Box, found: Box, tolerance: float) -> bool:
    distance, growth, turn = box.difference(found)
    return max(distance / 0.12, growth / 0.16, turn / 0.3) > tolerance


def _within_frame(fit: Fit, width: int, height: int) -> Fit:
    """Points outside the frame are not visible."""
    x, y, size, _ = fit.box
    if min(x, y, width - x, height - y) > 0.75 * size:
        return fit
    inside = ((fit.points >= -0.5) & (fit.points <= (width - 0.5, height - 0.5))).all(1)
    return fit._replace(visibility=fit.visibility * inside)
