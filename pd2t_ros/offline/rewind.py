"""Extends a track back to where its face first shows, by tracking recent frames in reverse."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from pd2t_ros.models.folder import Model
from pd2t_ros.offline.tracks import ClipTracks, End, WholeTrack
from pd2t_ros.settings import Settings
from pd2t_ros.sources.frames import Damaged, Frame
from pd2t_ros.stages.chain import Chain
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Place
from pd2t_ros.stages.lap import SAME_PLACE


@dataclass(frozen=True)
class Tuning:
    most_bytes: int = 96 * 2**20  # of recent frames: 10 seconds of 480p, or 3.5 of 720p
    least_frames: int = 8
    most_readings: int = 8  # of the clip, for tracks that go back further than that


_TUNING = Tuning()


class _Past(NamedTuple):
    number: int
    seconds: float
    grey: np.ndarray


class Rewinder:
    def __init__(self, clip: ClipTracks, model: Model, settings: Settings) -> None:
        self._clip, self._model = clip, model
        self._settings = replace(settings, generic_detector=False, max_faces=1)
        self._frames: deque[_Past] = deque()
        self._bytes = 0
        self._has_start = True  # whether the oldest frame is the clip's first
        self._unfinished: dict[int, list[tuple[WholeTrack, Place]]] = {}  # by the frame reached

    def push(self, frame: Frame) -> None:
        image = frame.image
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        self._frames.append(_Past(frame.number, frame.seconds, grey))
        self._bytes += grey.nbytes
        while self._bytes > _TUNING.most_bytes and len(self._frames) > _TUNING.least_frames:
            self._bytes -= self._frames.popleft().grey.nbytes
            self._has_start = False

    def extend(self, whole: WholeTrack, place: Place) -> None:
        """From the newest frame, in which the track is at `place`."""
        model, settings = self._model, self._settings
        chain = Chain(model, settings, Identifier(model, settings))
        newest, *older = reversed(self._frames)
        chain.lap(newest.grey, -newest.seconds, [place.box])
        reached, seconds = End(newest.number, place), place.seconds
        for number, stamp, grey in older:
            lap = chain.lap(grey, -stamp)
            seconds -= lap.elapsed
            track = lap.tracks[0] if lap.tracks and not lap.cut else None
            if track is None or track.identity is None or track.identity.track:
                return  # it is lost, or is now someone else
            box = fit.box if (fit := track.reported_fit) else track.box
            others = self._clip.boxes_at(number)
            if whole.number in others or any(box.distance(b) < SAME_PLACE for b in others.values()):
                return
            if fit:
                reached = End(number, Place(box, seconds, place.shot))
                self._clip.store(whole, number, reached.place, track)
        if not self._has_start and reached.frame < newest.number:
            self._unfinished.setdefault(reached.frame, []).append((whole, reached.place))

    def finish(self, frames: Callable[[], Iterator[Frame]]) -> None:
        """Read the clip again, for the tracks that ran out of recent frames."""
        for _ in range(_TUNING.most_readings):
            waiting, self._unfinished = self._unfinished, {}
            self._frames, self._bytes, self._has_start = deque(), 0, True
            with suppress(Damaged):
                for frame in frames() if waiting else ():
                    self.push(frame)
                    for whole, place in waiting.pop(frame.number, []):
                        self.extend(whole, place)
                    if not waiting:
                        break
