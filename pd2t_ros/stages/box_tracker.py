"""Stage 1: admits a frame, and carries each box into it."""

import math
from collections.abc import Sequence

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.limits import MOST_FACES, check_size
from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.correlation import CorrelationFilter
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import Lap, Start, Track, view_round

_FIRST_INTERVAL = 1 / 30
_MOMENTUM, _AT_REST = 0.7, 0.025


class _Follower:
    def __init__(self, track: Track) -> None:
        self._filter, self._box, self._velocity = (
            CorrelationFilter(track.view, track.box),
            track.box,
            0j,
        )
        self._seen = False

    def settle(self, track: Track) -> None:
        """Take the finished lap's word on where the object was."""
        box = track.fit.box if track.accepted and track.fit else track.box
        moved = complex(box.x - self._box.x, box.y - self._box.y)
        steady = self._seen and track.accepted and abs(moved) < 0.7 * box.size
        self._velocity, self._box, self._seen = _MOMENTUM * moved * steady, box, track.accepted
        self._filter.learn(box)

    def carry(self, track: Track, image: np.ndarray, lost_for: float) -> Track:
        x, y, size, roll = self._box
        guess = Box(x + self._velocity.real, y + self._velocity.imag, size, roll)
        view = view_round(image, guess)
        box = self._filter.follow(view, guess)
        if max(box.difference(track.box)) < _AT_REST:  # the same crop gives the same points
            box = track.box
        verdict = track.fit, track.confidence, track.accepted, track.sample
        return Track(track.number, box, view, track.subject, track.given, lost_for, *verdict)


class BoxTracker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._followers: dict[int, _Follower] = {}
        self._number, self._stamp, self._interval = 0, math.nan, _FIRST_INTERVAL

    def step(
        self, image: np.ndarray, seconds: float, finished: Lap | None, starts: Sequence[Start] = ()
    ) -> Lap:
        """`finished` is the latest lap that came round."""
        check_image(image)
        height, width = image.shape[:2]
        self._number += 1
        lap = Lap(self._number, self._elapsed(seconds), width, height, image, starts=list(starts))
        if finished is None:
            return lap
        lap.run, followers = finished.run, {}
        resized = (finished.width, finished.height) != (width, height)
        for track in finished.tracks:
            lost_for = 0.0 if track.accepted else track.lost_for + lap.elapsed
            if resized or not (track.accepted or self._may_coast(track, lost_for, lap)):
                lap.dropped.append(track)
                continue
            follower = followers[track.number] = self._followers.get(track.number) or _Follower(
                track
            )
            follower.settle(track)
            lap.tracks.append(follower.carry(track, image, lost_for))
        self._followers = followers
        return lap

    def _may_coast(self, track: Track, lost_for: float, lap: Lap) -> bool:
        proven = track.sample is not None or track.given
        inside = 0 <= track.box.x < lap.width and 0 <= track.box.y < lap.height
        return proven and inside and lost_for <= self.settings.coast

    def _elapsed(self, seconds: float) -> float:
        """Time moves on even when stamps are zero, repeat or jump back."""
        elapsed, self._stamp = seconds - self._stamp, seconds
        if not 0 < elapsed < math.inf:
            elapsed = self._interval
        # Rounding hides how the stamps were carried, which would otherwise shift the search.
        elapsed = max(round(elapsed, 4), 1e-4)
        self._interval = min(elapsed, 0.2)
        return elapsed


def queue_start(starts: list[Start], box: Box) -> None:
    """Add a user's box to those that wait for the next image."""
    if len(starts) >= MOST_FACES:
        raise InputError(f"{MOST_FACES} boxes are waiting for an image already")
    starts.append(Start(box))


def check_image(image: np.ndarray) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise InputError(
            f"an image must be BGR or grey, of uint8 or uint16, not {image.dtype} {image.shape}"
        )
    check_size(image.shape[1], image.shape[0])
