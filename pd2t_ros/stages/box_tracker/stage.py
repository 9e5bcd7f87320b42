"""Admits a frame, moves each track to its next state, and carries its box into the frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.limits import MOST_FACES, check_size
from pd2t_ros.maths.boxes import Box
from pd2t_ros.settings import Settings
from pd2t_ros.stages.box_tracker.cuts import CutDetector
from pd2t_ros.stages.box_tracker.follower import Follower
from pd2t_ros.stages.lap import SAME_PLACE, Lap, State, Track, view_round


@dataclass(frozen=True)
class Tuning:
    first_interval: float = 1 / 30  # seconds, until the stamps show one
    longest_interval: float = 0.2  # seconds that a frame with a useless stamp may count for
    trial: float = 1.0  # seconds for which a promising track may stay tentative
    promising_coast: float = 4.0  # times longer that a promising track coasts


_TUNING = Tuning()


class BoxTracker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._followers: dict[int, Follower] = {}
        self._cuts = CutDetector()
        self._number, self._stamp, self._interval = 0, math.nan, _TUNING.first_interval

    def step(
        self, image: np.ndarray, seconds: float, finished: Lap | None, starts: Sequence[Box] = ()
    ) -> Lap:
        """`finished` is the latest lap that came round."""
        check_image(image)
        height, width = image.shape[:2]
        self._number += 1
        elapsed = self._elapsed(seconds)
        lap = Lap(self._number, elapsed, width, height, image, original=image, starts=list(starts))
        lap.cut = self._cuts.is_cut(lap.sketch) or finished is None
        if finished:
            lap.run, lap.versions, lap.updates = finished.run, finished.versions, finished.updates
            if (finished.width, finished.height) != (width, height):
                lap.cut = True
            else:
                carried = (self._carried(each, finished, lap, image) for each in finished.tracks)
                lap.tracks = [track for track in carried if track]
        followed = {track.number for track in lap.tracks if track.state != State.TENTATIVE}
        self._followers = {key: each for key, each in self._followers.items() if key in followed}
        return lap

    def expect_cut(self) -> None:
        """Take the next frame for a cut, whatever it shows."""
        self._cuts = CutDetector()

    def _carried(self, old: Track, finished: Lap, lap: Lap, image: np.ndarray) -> Track | None:
        lost_for = 0.0 if old.accepted else old.lost_for + lap.elapsed
        follower = self._followers.get(old.number)
        if follower:
            follower.unreported_for = (
                0.0 if old.reported_fit else follower.unreported_for + lap.elapsed
            )
        state = self._next_state(
            old, finished, lap, follower.unreported_for if follower else lost_for
        )
        if state is None:
            return None
        if state == State.TENTATIVE:
            box = old.fit.box if old.fit and (old.promising or old.accepted) else old.box
            given = old.given and not lap.cut
            view, identity = view_round(image, box), old.identity
            return Track(old.number, box, view, state, lost_for, given, identity=identity)
        follower = self._followers[old.number] = follower or Follower(old, image)
        box, view = follower.follow(old, image)
        track = Track(old.number, box, view, state, lost_for, fit=follower.fit_at(box))
        track.confidence, track.identity = old.confidence, old.identity
        return track

    def _next_state(self, track: Track, finished: Lap, lap: Lap, waited: float) -> State | None:
        """None ends the track. It has `waited` so many seconds to be reported."""
        if track.reported_fit:
            return State.TENTATIVE if lap.cut else State.CONFIRMED
        if lap.cut or not lap.contains(track.box) or _on_anothers_face(track, finished):
            return None
        if track.state != State.TENTATIVE:
            if track.identity is None:  # its person has been found elsewhere
                return None
            coast = self.settings.coast * (_TUNING.promising_coast if track.promising else 1)
            return State.COASTING if waited <= coast else None
        trial = _TUNING.trial * track.promising
        return track.state if waited <= max(trial, self.settings.coast * track.given) else None

    def _elapsed(self, seconds: float) -> float:
        """Time moves on even when stamps are zero, repeat or jump back."""
        elapsed, self._stamp = seconds - self._stamp, seconds
        if not 0 < elapsed < math.inf:
            elapsed = self._interval
        # Rounding hides how the stamps were carried, which would otherwise shift the search.
        elapsed = max(round(elapsed, 4), 1e-4)
        self._interval = min(elapsed, _TUNING.longest_interval)
        return elapsed


def _on_anothers_face(track: Track, lap: Lap) -> bool:
    box = track.fit.box if track.fit else track.box
    fits = (other.reported_fit for other in lap.tracks)
    return any(fit and fit.box.distance(box) < SAME_PLACE for fit in fits)


def queue_start(starts: list[Box], box: Box) -> None:
    """Add a user's box to those that wait for the next image."""
    if len(starts) >= MOST_FACES:
        raise InputError(f"{MOST_FACES} boxes are waiting for an image already")
    starts.append(box)


def check_image(image: np.ndarray) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise InputError(
            f"an image must be BGR or grey, of uint8 or uint16, not {image.dtype} {image.shape}"
        )
    check_size(image.shape[1], image.shape[0])
