"""Gives every reported track its person, and chooses what is learned of them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pd2t_ros.faces import Event
from pd2t_ros.maths.thumbnails import thumbnail_view
from pd2t_ros.models.clothes import clothes_of
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.gallery import Entry, Gallery
from pd2t_ros.models.samples import Sample
from pd2t_ros.settings import Settings
from pd2t_ros.stages.identifier import continuity
from pd2t_ros.stages.identifier.continuity import History
from pd2t_ros.stages.identifier.matcher import Matcher
from pd2t_ros.stages.identifier.people import People, Person, Place, may_merge
from pd2t_ros.stages.lap import Identity, Lap, Track, Update
from pd2t_ros.stages.method import method_of


@dataclass(frozen=True)
class Tuning:
    """Chosen on the referee's `wild` and `visitors` clips."""

    sure: float = 1.0  # the log odds at which one frame gives a known id
    merge: float = 0.0  # and at which several frames do
    enough_evidence: float = 1.5  # seconds of a clear face, after which a new id is settled
    longest_unsettled: float = 10.0  # seconds, however poor the face
    gap_growth: float = 1 / 60  # seconds that each sample adds to the wait for the next
    portraits_a_request: int = 8


_TUNING = Tuning()


class _Birth(NamedTuple):
    track: Track
    fit: Fit
    entry: Entry


class Identifier:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._method = settings, method_of(settings)
        self.run = "f" + secrets.token_hex(3)
        self._embedder = model.embedder(settings.embedder)
        self._matcher = Matcher(self._embedder)
        size = self._method.gallery_size
        self.people = People(self._matcher, lambda: Gallery(model.mean_shape, size))
        self._histories: dict[int, History] = {}
        self._events: list[Event] = []
        self._present: set[int] = set()
        self._seconds, self._shot, self._tracks = 0.0, 0, 0

    def step(self, lap: Lap) -> Lap:
        self._seconds += lap.elapsed
        self._shot += lap.cut
        numbers = {track.number for track in lap.tracks}
        self._histories = {key: each for key, each in self._histories.items() if key in numbers}
        reported = [(track, fit) for track in lap.tracks if (fit := track.reported_fit)]
        followed = [(track, fit, *self._follow(track, fit, lap)) for track, fit in reported]
        self._identify(
            [_Birth(t, fit, entry) for t, fit, entry, new in followed if entry and new], lap
        )
        self._note_presence(reported)
        for track, _, entry, new in followed:
            if entry and not new:
                self._reconsider(self._histories[track.number], entry)
        self._expire()
        self._report(lap)
        return lap

    def load(self, name: str, samples: Sequence[Sample]) -> int:
        """Know someone from now on. They may be known already, by this name or by sight."""
        entries = [Entry(sample, self._embedder.embed(sample)) for sample in samples]
        nameless = [person for person in self.people.by_id.values() if not person.name]
        match = self.people.match(self._matcher.template(entries), nameless, None)
        if namesakes := self.people.named(name):
            person = namesakes[0]
        elif match and match.log_odds > _TUNING.merge:
            person = match.person
            self.people.settle(person)
        else:
            person = self.people.add()
        person.name = name
        self.people.learn(person, entries)
        return person.id

    def name(self, id: int, name: str) -> None:
        person = self.people.get(id)
        person.name = name
        self.people.settle(person)

    def forget(self, id: int) -> None:
        person = self.people.get(id)
        self.people.remove(person)
        self._histories = {
            k: each for k, each in self._histories.items() if each.person is not person
        }

    def _follow(self, track: Track, fit: Fit, lap: Lap) -> tuple[Entry | None, bool]:
        """The sample that was taken of the track, if any, and whether its face is a new one."""
        if not track.accepted:
            return None, False
        if (history := self._histories.get(track.number)) is None:
            return self._entry(track, fit, lap), True
        prior = history.cause_to_check(track, fit, lap, self._seconds)
        first, last = self._method.sample_gaps
        gap = min(first + _TUNING.gap_growth * history.samples, last)
        due = self._seconds - history.sampled_at >= gap or history.has_new_look(
            track, self._seconds
        )
        if prior is None and not due:
            return None, False
        entry = self._entry(track, fit, lap)
        if (
            self._log_odds(history, entry)
            + (continuity.TUNING.unbroken if prior is None else prior)
            < 0
        ):
            del self._histories[track.number]
            return entry, True
        history.recent.append(entry)
        if not due:
            return None, False
        self._learn(history, entry, track)
        return entry, False

    def _entry(self, track: Track, fit: Fit, lap: Lap) -> Entry:
        assert lap.thumbnail is not None
        thumbnail = thumbnail_view(lap.thumbnail, lap.width, lap.height)
        sample = Sample.cut(track.view, thumbnail, fit)
        return Entry(sample, self._embedder.embed(sample), clothes_of(thumbnail, fit.box))

    def _log_odds(self, history: History, entry: Entry) -> float:
        """That the sample shows the face that the track had."""
        seen, known = self._matcher.template([entry]), history.person.template
        templates = [self._matcher.template([history.recent[-1]]), *([known] if known else [])]
        return max(self._matcher.log_odds(seen, each) for each in templates)

    def _learn(self, history: History, entry: Entry, track: Track) -> None:
        history.person.evidence += entry.sample.quality * (self._seconds - history.sampled_at)
        history.note_sample(self._seconds)
        track.sample = entry
        if self._method.learns and track.confidence >= self.settings.learn_confidence:
            self.people.learn(history.person, [entry])

    def _identify(self, births: list[_Birth], lap: Lap) -> None:
        """The surest matches go first, since no person can be in two places."""
        if not births:
            return
        shown = [track.number for track in lap.tracks if track.reported_fit]
        taken = {self._histories[key].person for key in shown if key in self._histories}
        absent = [person for person in self.people.by_id.values() if person not in taken]
        matches = [
            self.people.match(self._matcher.template([each.entry]), absent, self._place(each.fit))
            for each in births
        ]
        sure = [
            (m, birth)
            for m, birth in zip(matches, births, strict=True)
            if m and m.log_odds > _TUNING.sure
        ]
        for match, birth in sorted(sure, key=lambda pair: -pair[0].log_odds):
            if match.person not in taken:
                taken.add(match.person)
                self.people.settle(match.person)
                self._begin(birth, match.person, lap)
        in_doubt = any(person.template for person in absent if person not in taken)
        for birth in births:
            wanted = self.settings.generic_detector or birth.track.given
            if wanted and birth.track.number not in self._histories:
                person = self.people.add()
                person.settled = not in_doubt
                if in_doubt:
                    self.people.unsettled.add(person.id)
                self._begin(birth, person, lap)

    def _begin(self, birth: _Birth, person: Person, lap: Lap) -> None:
        track, fit, entry = birth
        history = History(self._tracks, person)
        self._tracks += 1
        self._take_over(track.number, history)
        history.cause_to_check(track, fit, lap, self._seconds)
        history.recent.append(entry)
        history.sampled_at = self._seconds
        person.first = person.first or self._place(fit)
        self._learn(history, entry, track)

    def _take_over(self, number: int, history: History) -> None:
        """A track that still coasts where this person was lost is no longer theirs."""
        others = self._histories.items()
        self._histories = {key: each for key, each in others if each.person is not history.person}
        self._histories[number] = history

    def _note_presence(self, reported: list[tuple[Track, Fit]]) -> None:
        present = set()
        for track, fit in reported:
            if history := self._histories.get(track.number):
                history.person.last = self._place(fit)
                present.add(history.person.id)
        if present != self._present:
            self.people.meet(present)
        self._present = present

    def _reconsider(self, history: History, entry: Entry) -> None:
        """With one more sample, the person may prove to be someone who is known."""
        person = history.person
        candidates = [each for each in self.people.by_id.values() if may_merge(person, each)]
        if candidates:
            template = person.template or self._matcher.template(list(history.recent))
            match = self.people.match(template, candidates, person.first)
            if match and match.log_odds > _TUNING.merge:
                event = self.people.merge(person, match.person)
                self._events.append(event)
                history.person = self.people.get(event.id)
                number = next(key for key, each in self._histories.items() if each is history)
                self._take_over(number, history)
                return
        if not candidates or person.evidence >= _TUNING.enough_evidence:
            self.people.settle(person)

    def _expire(self) -> None:
        people, settings = self.people, self.settings
        for person in [people.by_id[id] for id in people.unsettled]:
            if person.first and self._seconds - person.first.seconds > _TUNING.longest_unsettled:
                people.settle(person)
        followed = {history.person for history in self._histories.values()}
        absent = [
            (self._seconds - person.last.seconds, person.id)
            for person in people.by_id.values()
            if person.last and not person.name and person not in followed
        ]
        for rank, (seconds, id) in enumerate(sorted(absent)):
            if (
                seconds > settings.forget_after
                or rank >= settings.max_absent
                or id not in people.galleries
            ):
                people.remove(people.by_id[id])

    def _report(self, lap: Lap) -> None:
        people = self.people
        for track in lap.tracks:
            track.identity = None
            if history := self._histories.get(track.number):
                person = history.person
                track.identity = Identity(history.number, person.id, person.name, person.settled)
        lap.run, lap.versions, lap.galleries = self.run, dict(people.versions), people.galleries
        lap.unsettled, lap.events, self._events = frozenset(people.unsettled), self._events, []
        lap.updates = [
            Update(id, entry.version, entry.sample.portrait())
            for id, version in lap.requests.items()
            if id in people.galleries
            for entry in people.galleries[id].since(version)[: _TUNING.portraits_a_request]
        ]

    def _place(self, fit: Fit) -> Place:
        return Place(fit.box, self._seconds, self._shot)
