"""The one owner of ids: who is known, who is on which track, and what they learn from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.models.fits import Sample
from pd2t_ros.models.folder import Model
from pd2t_ros.models.identity import unit
from pd2t_ros.models.pictorial import Pictorial
from pd2t_ros.settings import Settings
from pd2t_ros.stages.detector.subject import Subject
from pd2t_ros.stages.lap import Lap, Lesson, Track
from pd2t_ros.stages.method import method_of

# The log likelihood ratio against people in general is _SLOPE * (likeness - _EVEN).
_SLOPE, _EVEN = 50.0, 0.36
_CERTAIN, _MARGIN = 3.0, 3.0
_STRANGER = 0.2  # a track's own subject is never less like it than this
_GRADUAL = 0.35
_LAPSE, _DOUBT = 20.0, 0.15  # seconds of absence over which _EVEN rises, and by how much
_SURELY_NEW, _PATIENCE = 4, 24  # clear frames before a new id: if like nobody, and at most
_UNLEARNED_LIFETIME = 3.0  # seconds; such a subject only tells the search what size to look for
_PICTORIAL_GAP = 2  # lessons; finding someone takes fewer than fitting them
_CROWDED = 1.0  # boxes this near may swap faces


@dataclass
class _Inquiry:
    """What a track without an id has shown so far."""

    signature: np.ndarray | float = 0.0
    clear_frames: float = 0.0


class Roster:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._model, self._method = settings, model, method_of(settings)
        self.subjects: dict[int, Subject] = {}
        self._inquiries: dict[int, _Inquiry] = {}
        self._issued = 0
        self._unused: list[int] = []  # ids of tracks that proved to be no face, so never reported

    def review(self, lap: Lap) -> None:
        """Go over the previous lap's fits: check ids, give ids, and choose what to learn."""
        for subject in self.subjects.values():
            subject.absent_for += lap.elapsed
        for track in lap.dropped:
            if track.subject is None or not (tried := self.subjects.get(track.subject)):
                continue
            if tried.box is None and not (track.accepted or tried.samples):
                self._unused = sorted([*self._unused, track.subject])
                del self.subjects[track.subject]
        self._inquiries = {
            t.number: self._inquiries.get(t.number) or _Inquiry()
            for t in lap.tracks
            if t.subject is None
        }
        for track in lap.tracks:
            if track.subject not in self.subjects:
                track.subject = None
            elif track.accepted and track.subject is not None:
                self._watch(track, self.subjects[track.subject], lap)
        for track in lap.tracks:
            if track.subject is None and track.accepted:
                self._identify(track, lap)
        if self.settings.mode != "offline":
            self._expire(lap)

    def greet(self, track: Track, lap: Lap) -> None:
        """A new track gets an id at once, unless it may be someone who is missing."""
        if self._may_enrol(track) and not self.missing(lap):
            track.subject = self._issue()

    def missing(self, lap: Lap) -> dict[int, Subject]:
        """The subjects who could be recognised, and whom no track shows."""
        shown = {track.subject for track in lap.tracks if track.accepted or track.sample is None}
        return {id: each for id, each in self.subjects.items() if each.samples and id not in shown}

    def introduce(self, samples: Sequence[Sample], name: str = "") -> int:
        """Add a subject from stored samples. A name is one person, so its bearers merge."""
        known = [id for id, each in self.subjects.items() if name and each.name == name]
        id = known[0] if known else self._issue()
        subject = self.subjects[id]
        subject.name = name
        for sample in samples:
            subject.remember(sample, self._model.signer.sign(sample))
        subject.pictorial.learn(samples)
        return id

    def subject(self, id: int) -> Subject:
        if id not in self.subjects:
            raise InputError(f"nobody has the id {id}; the known ids are {sorted(self.subjects)}")
        return self.subjects[id]

    def forget(self, id: int) -> None:
        self.subject(id)
        del self.subjects[id]

    def _issue(self) -> int:
        if not self._unused:
            self._unused, self._issued = [self._issued], self._issued + 1
        id, model = self._unused.pop(0), self._model
        pictorial = Pictorial(model.parts, model.texture, self._method.pictorial_memory)
        self.subjects[id] = Subject(pictorial, model.upright, self._method)
        return id

    def _watch(self, track: Track, subject: Subject, lap: Lap) -> None:
        """Now and then, and always in a crowd, check that the track still shows its subject."""
        subject.box, subject.absent_for = track.box, 0.0
        subject.frames += 1
        if self.settings.mode == "generic" or track.sample is None or track.subject is None:
            return
        crowded = any(
            other is not track and other.box.distance(track.box) < _CROWDED for other in lap.tracks
        )
        pace = max(subject.gap // self._method.lesson_size, 1)
        due = subject.frames >= subject.next_lesson or (
            self._method.lesson_size > 1 and subject.frames % pace == 0
        )
        if not (due or crowded or not subject.samples):
            return
        sample, signature = track.sample, self._model.signer.sign(track.sample)
        shown = float(sample.visibility.mean())
        # A head may turn to a side never learned, but not between one check and the next.
        gradual = (
            subject.latest is not None and subject.latest @ signature > _GRADUAL and not crowded
        )
        subject.latest = signature
        if (
            subject.samples
            and shown > 0.6
            and not gradual
            and subject.likeness(signature) < _STRANGER
        ):
            subject.latest = None
            track.subject, track.given = None, False
            return
        if self.settings.mode == "offline":  # everything has been learned already
            subject.next_lesson = subject.frames + subject.gap
            return
        # Whoever is never seen more clearly, behind a mask for one, is learned as they are.
        clearest = max((float(each.visibility.mean()) for each in subject.samples[:6]), default=0)
        trusted = track.confidence >= self.settings.learn_confidence and shown >= 0.85 * clearest
        if not trusted or (
            subject.samples and (not due or (crowded and subject.likeness(signature) < _EVEN))
        ):
            subject.next_lesson = max(subject.next_lesson, subject.frames + 3 * due)
            return
        subject.remember(sample, signature)
        if samples := subject.lesson():
            if len(samples) > 1 or subject.lessons % _PICTORIAL_GAP == 1:
                subject.pictorial.learn(samples)
            lap.lessons += [Lesson(track.subject, each) for each in samples]

    def _identify(self, track: Track, lap: Lap) -> None:
        assert track.sample is not None
        missing = self.missing(lap)
        if not missing:
            self._enrol(track, lap)
            return
        inquiry, shown = (
            self._inquiries.setdefault(track.number, _Inquiry()),
            float(track.sample.visibility.mean()),
        )
        signature = self._model.signer.sign(track.sample)
        inquiry.signature = summed = 0.7 * inquiry.signature + shown * signature
        # Slow cameras wait by time, not frames; half-hidden faces wait longer.
        inquiry.clear_frames += (
            max(1, 30 * min(lap.elapsed, 0.2)) * max(shown**4, 0.15) * track.confidence
        )
        mean = unit(summed)
        ratios = sorted((_log_ratio(each, mean), id) for id, each in missing.items())
        (best, id), runner_up = ratios[-1], ratios[-2][0] if len(ratios) > 1 else -math.inf
        odds, timed_out = best - math.log(len(ratios)), inquiry.clear_frames >= _PATIENCE
        if odds > _CERTAIN and (
            best - runner_up > _MARGIN or (timed_out and runner_up > 2 * _CERTAIN)
        ):
            self._bind(track, id, lap)  # two who are both this like it are one person, known twice
        elif timed_out or (best < -2 * _CERTAIN and inquiry.clear_frames >= _SURELY_NEW):
            self._enrol(track, lap)

    def _may_enrol(self, track: Track) -> bool:
        """Without the generic detector, only the user's boxes bring new subjects."""
        return self.settings.mode != "offline" and (self.settings.generic_detector or track.given)

    def _enrol(self, track: Track, lap: Lap) -> None:
        if self._may_enrol(track):
            self._bind(track, self._issue(), lap)

    def _bind(self, track: Track, id: int, lap: Lap) -> None:
        lap.tracks[:] = [other for other in lap.tracks if other.subject != id]
        track.subject, subject = id, self.subjects[id]
        subject.box, subject.absent_for = track.box, 0.0

    def _expire(self, lap: Lap) -> None:
        followed = {track.subject for track in lap.tracks}
        absent = [
            (each.absent_for, id)
            for id, each in self.subjects.items()
            if id not in followed and not each.name
        ]
        for rank, (seconds, id) in enumerate(sorted(absent)):
            lifetime = (
                self.settings.forget_after if self.subjects[id].samples else _UNLEARNED_LIFETIME
            )
            if seconds > lifetime or rank >= self.settings.max_absent:
                del self.subjects[id]


def _log_ratio(subject: Subject, signature: np.ndarray) -> float:
    """Someone just lost is likely to be back; the longer they are gone, the likelier a stranger."""
    gone = min(subject.absent_for / _LAPSE, 1) if subject.box else 1
    latest = 0.0 if subject.latest is None else float(subject.latest @ signature)
    return _SLOPE * (max(subject.likeness(signature), latest) - _EVEN - _DOUBT * gone)
