"""Is this fit right? Nothing is reported or learned from unless it passes here."""

import math
from dataclasses import dataclass

from pd2t_ros.maths.compiled import mean
from pd2t_ros.models.fits import Fit, Scorer
from pd2t_ros.models.folder import Model
from pd2t_ros.models.manifest import NEWCOMER_ODDS
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import SAME_PLACE, Lap, State, Track
from pd2t_ros.stages.method import method_of


@dataclass(frozen=True)
class Tuning:
    least_visible: float = 0.25  # share of the points; the evaluator was trained to this limit
    least_pixels: float = 8.0  # across a fit
    sideways_odds: float = 4.0  # more for a new face that is not upright, as few real ones are not
    coasting_odds: float = 3.0  # more for a lost face, whose box may have slid off it


_TUNING = Tuning()


class Evaluator:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, svm = settings, method_of(settings).svm
        self._scorer: Scorer = model.svm if svm else model.scorer
        entry = None if svm else model.manifest.evaluator
        self._newcomer_odds = entry.newcomer_odds if entry else NEWCOMER_ODDS

    def step(self, lap: Lap) -> Lap:
        for track in lap.tracks:
            track.confidence, track.accepted, track.held = 0.0, False, False
        fitted = [
            (t, t.fit) for t in lap.tracks if t.fit and t.fit.box.size >= _TUNING.least_pixels
        ]
        if fitted:
            views, fits = [track.view for track, _ in fitted], [fit for _, fit in fitted]
            for (track, fit), score in zip(fitted, self._scorer.score(views, fits), strict=True):
                visible = mean(fit.visibility) >= _TUNING.least_visible
                track.confidence = score
                track.accepted = visible and score >= self._threshold(track, fit)
        for track in lap.tracks:
            if track.hold and not track.accepted:
                track.held = track.hold.confidence >= self.settings.min_confidence
        if len(lap.tracks) > 1:
            _reject_duplicates(lap.tracks)
        return lap

    def _threshold(self, track: Track, fit: Fit) -> float:
        """`min_confidence`, with its odds raised for a track that has more to prove."""
        least, odds = self.settings.min_confidence, 1.0
        if track.state == State.COASTING:
            odds = _TUNING.coasting_odds
        elif track.state == State.TENTATIVE:
            odds = max(self._newcomer_odds * math.exp(-track.prior), 1)
            if self.settings.rotation == "auto" and math.cos(fit.box.roll) < 0.5:
                odds = max(odds, self._newcomer_odds) * _TUNING.sideways_odds
        return odds * least / (odds * least + 1 - least)


def _reject_duplicates(tracks: list[Track]) -> None:
    """Of two tracks on one face, the one that has been on it all along keeps it."""

    def precedence(pair: tuple[Track, Fit]) -> tuple[bool, bool, float, float]:
        track, fit = pair
        new = track.state == State.TENTATIVE
        misfit = -track.confidence if new else track.box.distance(fit.box)
        return track.held, new, 0 if new else track.lost_for, misfit

    kept: list[Fit] = []
    reported = [(track, fit) for track in tracks if (fit := track.reported_fit)]
    for track, fit in sorted(reported, key=precedence):
        if any(fit.box.distance(other.box) < SAME_PLACE for other in kept):
            track.accepted = track.held = False
        else:
            kept.append(fit)
