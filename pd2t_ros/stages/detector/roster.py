"""The one owner of ids: who is known, who is on which track, and what they learn from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from pd2t_ros.errors import InputError
from pd2t_ros.models.fits import Portrait
from pd2t_ros.models.folder import Model
from pd2t_ros.models.pictorial import Pictorial
from pd2t_ros.settings import Settings
from pd2t_ros.stages.detector.inquiry import EVEN, Inquiry
from pd2t_ros.stages.detector.subject import Subject
from pd2t_ros.stages.lap import Lap, Lesson, Track
from pd2t_ros.stages.method import method_of

_STRANGER = 0.03  # a track's own subject is never less like it than this
_GRADUAL = 0.35  # the least cosine between one check of a face and the next
_PROBATION = 90  # frames for which a new id may still give way to an old one
_RETRIAL = 4  # frames between those checks
_UNLEARNED_LIFETIME = 3.0  # seconds; such a subject only tells the search what size to look for
_PICTORIAL_GAP = 2  # lessons; finding someone takes fewer than fitting them
_CROWDED = 1.0  # boxes this near may swap faces


class Roster:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._model, self._method = settings, model, method_of(settings)
        self.subjects: dict[int, Subject] = {}
        # By track and its subject, so that evidence never outlives a change of person.
        self._inquiries: dict[tuple[int, int | None], Inquiry] = defaultdict(
            partial(Inquiry, model.signer)
        )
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
        for stale in self._inquiries.keys() - {(each.number, each.subject) for each in lap.tracks}:
            del self._inquiries[stale]
        for track in list(lap.tracks):  # giving an id drops the track that coasted with it
            if track.subject not in self.subjects:
                track.subject = None
            elif track.accepted and track.subject is not None:
                subject = self.subjects[track.subject]
                if subject.rivals and subject.frames % _RETRIAL == 0:
                    self._reconsider(track, subject, lap)
                self._watch(track, self.subjects[track.subject], lap)
        for track in list(lap.tracks):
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

    def introduce(self, samples: Sequence[Portrait], name: str = "") -> int:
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
        self.subjects[id] = Subject(pictorial, model.mean_shape, self._method)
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
        likeness = subject.likeness(signature) - self._model.signer.familiarity(signature)
        # A head may turn to a side never learned, but not between one check and the next.
        gradual = (
            subject.latest is not None and subject.latest @ signature > _GRADUAL and not crowded
        )
        subject.latest = signature
        if subject.samples and shown > 0.6 and not gradual and likeness < _STRANGER:
            subject.latest = None
            track.subject, track.given = None, False
            return
        if self.settings.mode == "offline":  # everything has been learned already
            subject.next_lesson = subject.frames + subject.gap
            return
        # Whoever is never seen more clearly, behind a mask for one, is learned as they are.
        clearest = max((float(each.visibility.mean()) for each in subject.samples[:6]), default=0)
        trusted = track.confidence >= self.settings.learn_confidence and shown >= 0.85 * clearest
        if not trusted or (subject.samples and (not due or (crowded and likeness < EVEN))):
            if gradual and shown > 0.5:
                subject.glimpse(signature)
            subject.next_lesson = max(subject.next_lesson, subject.frames + 3 * due)
            return
        subject.remember(sample, signature)
        if samples := subject.lesson():
            if len(samples) > 1 or subject.lessons % _PICTORIAL_GAP == 1:
                subject.pictorial.learn(samples)
            lap.lessons += [Lesson(track.subject, each) for each in samples]

    def _identify(self, track: Track, lap: Lap) -> None:
        missing = self.missing(lap)
        inquiry = self._inquiries[track.number, track.subject]
        id = inquiry.recognise(track, missing, lap.elapsed) if missing else None
        if id is not None:
            self._bind(track, id, lap)
        elif (inquiry.stranger or not missing) and self._may_enrol(track):
            self._bind(track, self._issue(), lap)
            assert track.subject is not None
            self.subjects[track.subject].rivals = set(missing)

    def _reconsider(self, track: Track, young: Subject, lap: Lap) -> None:
        """Someone who came back at a bad angle gets their old id once they are seen better."""
        rivals = {id: each for id, each in self.missing(lap).items() if id in young.rivals}
        young.rivals = set(rivals) if young.frames < _PROBATION and not young.name else set()
        inquiry = self._inquiries[track.number, track.subject]
        if young.rivals and (id := inquiry.recognise(track, rivals, lap.elapsed)) is not None:
            assert track.subject is not None
            del self.subjects[track.subject]
            self._bind(track, id, lap)

    def _may_enrol(self, track: Track) -> bool:
        """Without the generic detector, only the user's boxes bring new subjects."""
        return self.settings.mode != "offline" and (self.settings.generic_detector or track.given)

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
