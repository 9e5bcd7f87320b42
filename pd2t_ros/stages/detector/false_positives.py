"""Remembers places that looked like a face and were none, so that they are not tried each time."""

from dataclasses import dataclass
from typing import NamedTuple

from pd2t_ros.models.fits import Detection
from pd2t_ros.stages.detector.windows import same_face
from pd2t_ros.stages.lap import Lap, State


@dataclass(frozen=True)
class Tuning:
    first_pause: float = 0.05  # seconds; it doubles with each failure
    longest_pause: float = 2.0  # seconds
    better: float = 0.1  # a detection that scores this much higher gets its try at once
    most_growth: float = 0.5  # log of the ratio of sizes; past it, it is another detection
    most_places: int = 100


_TUNING = Tuning()


class _Place(NamedTuple):
    detection: Detection
    pause: float
    until: float


class FalsePositives:
    def __init__(self) -> None:
        self._seconds = 0.0
        self._on_trial: dict[int, Detection] = {}
        self._places: list[_Place] = []

    def note_trial(self, number: int, detection: Detection) -> None:
        self._on_trial[number] = detection

    def watch(self, lap: Lap) -> None:
        """A tentative track that has gone was a false positive."""
        self._seconds += lap.elapsed
        if lap.cut:
            self._on_trial, self._places = {}, []
        states = {track.number: track.state for track in lap.tracks}
        for number in [key for key in self._on_trial if states.get(key) != State.TENTATIVE]:
            detection = self._on_trial.pop(number)
            if number not in states:
                self._add(detection)

    def covers(self, detection: Detection) -> bool:
        return any(
            place.until > self._seconds
            and detection.score < place.detection.score + _TUNING.better
            and _same(place, detection)
            for place in self._places
        )

    def _add(self, detection: Detection) -> None:
        oldest = self._seconds - _TUNING.longest_pause
        places = [each for each in self._places[-_TUNING.most_places :] if each.until > oldest]
        pauses = [2 * each.pause for each in places if _same(each, detection)]
        pause = min(max(pauses, default=_TUNING.first_pause), _TUNING.longest_pause)
        self._places = [each for each in places if not _same(each, detection)]
        self._places.append(_Place(detection, pause, self._seconds + pause))


def _same(place: _Place, detection: Detection) -> bool:
    one, other = place.detection.box, detection.box
    return same_face(one, other) and one.difference(other)[1] < _TUNING.most_growth
