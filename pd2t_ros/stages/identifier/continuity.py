"""Whether a track still shows the same face. It does, unless something gives cause to check."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from pd2t_ros.maths.detail import correlation
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.gallery import Entry
from pd2t_ros.stages.identifier.people import Person
from pd2t_ros.stages.lap import IN_DOUBT, Lap, State, Track


@dataclass(frozen=True)
class Tuning:
    """Chosen on the referee's `wild` and `visitors` clips."""

    patch_pixels: int = 28
    least_correlation: float = 0.7  # between the patches of one face on two frames
    # The least seconds between samples, and the correlation with the last that earns another
    new_look: tuple[float, float] = (0.3, 0.4)
    new_look_in_doubt: tuple[float, float] = (0.09, 0.7)
    crossing: float = 0.9  # boxes; two tracks this near may swap faces
    crossing_gap: float = 0.1  # seconds between checks there
    recent: int = 4  # samples that a track remembers, trusted or not
    # The log odds that a track keeps its face
    after_a_cut: float = 0.0
    after_a_jump: float = 2.0
    while_crossing: float = 4.0
    unbroken: float = 12.0


TUNING = Tuning()


class History:
    """What the identifier remembers of one track."""

    def __init__(self, number: int, person: Person) -> None:
        self.number, self.person = number, person
        self.recent: deque[Entry] = deque(maxlen=TUNING.recent)
        self.samples = 0
        self.sampled_at = 0.0  # seconds
        self._patch: np.ndarray | None = None
        self._sampled_patch: np.ndarray | None = None

    def note_sample(self, seconds: float) -> None:
        self.samples, self.sampled_at = self.samples + 1, seconds
        self._sampled_patch = self._patch

    def has_new_look(self, track: Track, seconds: float) -> bool:
        """Whether the face has changed since its last sample, as by a turn or a cover."""
        # A face that may soon be lost is held by its latest samples, so they must keep up.
        gap, least = TUNING.new_look_in_doubt if track.confidence < IN_DOUBT else TUNING.new_look
        if seconds - self.sampled_at < gap or self._patch is None or self._sampled_patch is None:
            return False
        return correlation(self._patch, self._sampled_patch) < least

    def cause_to_check(self, track: Track, fit: Fit, lap: Lap, seconds: float) -> float | None:
        """If there is any, the log odds that the face is the same all the same."""
        before, self._patch = self._patch, track.view.crop(fit.box, TUNING.patch_pixels)
        if before is None:
            return None
        jumped = correlation(before, self._patch) < TUNING.least_correlation
        if track.state == State.TENTATIVE:
            return TUNING.after_a_cut if jumped else TUNING.after_a_jump
        if jumped or track.lost_for:
            return TUNING.after_a_jump
        if seconds - self.sampled_at >= TUNING.crossing_gap and is_crossing(track, lap):
            return TUNING.while_crossing
        return None


def is_crossing(track: Track, lap: Lap) -> bool:
    others = (each for each in lap.tracks if each is not track and each.state != State.TENTATIVE)
    return any(other.box.distance(track.box) < TUNING.crossing for other in others)
