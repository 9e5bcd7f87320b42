"""Stage 4: scores each fit. Nothing is reported or learned from unless it is accepted here."""

import math

from pd2t_ros.maths.compiled import mean
from pd2t_ros.maths.detail import continuity
from pd2t_ros.models.fits import Fit, Portrait, Scorer
from pd2t_ros.models.folder import Model
from pd2t_ros.models.manifest import NEWCOMER_ODDS
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import SAME_PLACE, Lap, Track
from pd2t_ros.stages.method import method_of

_ASKEW_ODDS = 4  # a newcomer needs better odds still, if it says that the camera lies on its side
_LEAST_SHOWN, _LEAST_PIXELS = 0.25, 8
_CONTINUOUS, _SAME_SUBJECT = 0.6, 0.17


class Evaluator:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._signer = settings, model.signer
        self._scorer: Scorer = model.svm if method_of(settings).svm else model.scorer
        entry = None if method_of(settings).svm else model.manifest.evaluator
        self._newcomer_odds = entry.newcomer_odds if entry else NEWCOMER_ODDS

    def step(self, lap: Lap) -> Lap:
        for track in lap.tracks:
            track.confidence, track.accepted = 0.0, False
        fitted = [(t, t.fit) for t in lap.tracks if t.fit and t.fit.box.size >= _LEAST_PIXELS]
        if not fitted:
            return lap
        new = {track.number for track in lap.tracks if track.sample is None}
        known = [track for track in lap.tracks if track.subject is not None and track.sample]
        scores = self._scorer.score([track.view for track, _ in fitted], [fit for _, fit in fitted])
        for (track, fit), score in zip(fitted, scores, strict=True):
            track.confidence = score
            track.accepted = (
                score >= self._threshold(track, fit) and mean(fit.visibility) >= _LEAST_SHOWN
            )
            if track.accepted:
                self._take_sample(track, fit)
        if (
            new
            and self.settings.mode == "online"
            and any(not (track.accepted and track.subject is not None) for track in known)
        ):
            for track in lap.tracks:  # after a cut, a newcomer may be someone who has just vanished
                track.subject = None if track.number in new else track.subject
        if len(fitted) > 1:
            _reject_doubles([(track, fit) for track, fit in fitted if track.accepted], new)
        return lap

    def _threshold(self, track: Track, fit: Fit) -> float:
        least = self.settings.min_confidence
        proven = track.sample is not None or (track.given and self.settings.mode == "offline")
        if proven and track.subject is not None:
            return least
        askew = self.settings.rotation == "auto" and math.cos(fit.box.roll) < 0.5
        odds = self._newcomer_odds * (_ASKEW_ODDS if askew else 1)
        return odds * least / (odds * least + 1 - least)

    def _take_sample(self, track: Track, fit: Fit) -> None:
        """Keep the portrait; if it shows someone else, as after a cut, the track loses its id."""
        before, track.sample = track.sample, Portrait.cut(track.view, fit)
        if before is None or track.subject is None:
            return
        broken = (
            track.lost_for or continuity(before.portrait, track.sample.portrait, 24) < _CONTINUOUS
        )
        if broken:
            now = self._signer.sign(track.sample)
            if self._signer.sign(before) @ now - self._signer.familiarity(now) < _SAME_SUBJECT:
                track.subject, track.given = None, False


def _reject_doubles(accepted: list[tuple[Track, Fit]], new: set[int]) -> None:
    """Of two tracks on one face, the one that has been on it all along keeps it."""

    def claim(pair: tuple[Track, Fit]) -> tuple[bool, bool, float, float]:
        track, fit = pair
        doubt = 1 - track.confidence if track.number in new else track.box.distance(fit.box)
        return track.number in new, track.subject is None, track.lost_for, doubt

    kept: list[Fit] = []
    for track, fit in sorted(accepted, key=claim):
        if any(fit.box.distance(other.box) < SAME_PLACE for other in kept):
            track.accepted, track.given, track.sample = False, False, None
        else:
            kept.append(fit)
