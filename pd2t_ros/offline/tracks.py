"""What the first pass keeps of a clip: every reported fit, and a gallery for each track."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.boxes import Box, box_around
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.gallery import Entry, Gallery
from pd2t_ros.stages.identifier.people import Place
from pd2t_ros.stages.lap import SAME_PLACE, Track

_LONGEST_SLIP = 3  # frames for which a fit that has slid off its face may still be reported


class End(NamedTuple):
    frame: int
    place: Place


@dataclass(eq=False)
class WholeTrack:
    number: int
    first: End
    last: End
    gallery: Gallery  # of its trusted samples
    first_sample: Entry  # trusted or not
    given: bool = False
    name: str = ""  # of the saved person whom it shows

    @property
    def entries(self) -> list[Entry]:
        return self.gallery.entries or [self.first_sample]


class StoredFit(NamedTuple):
    """Packed, so that hours of them stay small."""

    track: int
    confidence: float
    held: bool
    stated: bool
    columns: np.ndarray  # x, y, uncertainty and visibility of each point

    def fit(self, mean_shape: np.ndarray) -> Fit:
        points = self.columns[:2].T.astype(np.float64, order="C")
        uncertainty, visibility = self.columns[2:]
        return Fit(points, uncertainty, visibility, box_around(points, mean_shape), self.stated)


class ClipTracks:
    def __init__(self, mean_shape: np.ndarray) -> None:
        self._mean_shape = mean_shape
        self.tracks: dict[int, WholeTrack] = {}
        self.laps: dict[int, tuple[int, float, bool]] = {}  # each frame's number, elapsed and cut
        self._fits: dict[int, list[StoredFit]] = defaultdict(list)

    def store(self, whole: WholeTrack, frame: int, place: Place, track: Track) -> None:
        fit, end = track.reported_fit, End(frame, place)
        assert fit is not None
        columns = np.array([*fit.points.T, fit.uncertainty, fit.visibility], np.float32)
        self._fits[frame].append(
            StoredFit(whole.number, track.face_confidence, track.held, fit.stated, columns)
        )
        whole.first = end if frame < whole.first.frame else whole.first
        whole.last = end if frame > whole.last.frame else whole.last

    def trim_slips(self) -> None:
        """End a track where another takes over its face, or the two would pass for two people."""
        frames = list(self.laps)
        indices = {frame: index for index, frame in enumerate(frames)}
        for later in self.tracks.values():
            if not (start := indices[later.first.frame]):
                continue
            before, place = frames[start - 1], later.first.place
            for number, box in self.boxes_at(before).items():
                earlier = self.tracks[number]
                end = indices[earlier.last.frame]
                slipped = start <= end < min(start + _LONGEST_SLIP, indices[later.last.frame])
                if slipped and box.distance(place.box) < SAME_PLACE:
                    for frame in frames[start : end + 1]:
                        self._fits[frame] = [fit for fit in self.at(frame) if fit.track != number]
                    seconds = place.seconds - self.laps[later.first.frame][1]
                    earlier.last = End(before, Place(box, seconds, place.shot))

    def at(self, frame: int) -> list[StoredFit]:
        return self._fits.get(frame, [])

    def boxes_at(self, frame: int) -> dict[int, Box]:
        return {each.track: each.fit(self._mean_shape).box for each in self.at(frame)}
