"""Everyone who is known: their ids, names and galleries."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Event
from pd2t_ros.maths.boxes import Box
from pd2t_ros.models.gallery import Entry, Gallery
from pd2t_ros.stages.identifier.matcher import SHORTLIST, Matcher, Template, contested, nearness

_MOST_ALIASES = 10_000


class Place(NamedTuple):
    box: Box
    seconds: float
    shot: int  # counts the cuts


@dataclass(eq=False)
class Person:
    id: int
    gallery: Gallery
    name: str = ""
    settled: bool = False
    first: Place | None = None  # None for someone who was only loaded
    last: Place | None = None
    evidence: float = 0.0  # seconds in view, weighted by quality
    seen_with: set[int] = field(default_factory=set)  # two people seen at once are never one
    template: Template | None = None


class Match(NamedTuple):
    log_odds: float
    person: Person


class People:
    def __init__(self, matcher: Matcher, new_gallery: Callable[[], Gallery]) -> None:
        self._matcher, self._new_gallery = matcher, new_gallery
        self.by_id: dict[int, Person] = {}
        # Of those who have samples
        self.galleries: dict[int, Gallery] = {}
        self.versions: dict[int, int] = {}
        self.unsettled: set[int] = set()  # of those who have been reported
        self._aliases: dict[int, int] = {}  # ids that merged, which a caller may still hold
        self._issued = 0

    def add(self) -> Person:
        person = self.by_id[self._issued] = Person(self._issued, self._new_gallery())
        self._issued += 1
        return person

    def get(self, id: int) -> Person:
        final = id
        while final in self._aliases:
            final = self._aliases[final]
        if final not in self.by_id:
            raise InputError(f"nobody has the id {id}; the known ids are {sorted(self.by_id)}")
        return self.by_id[final]

    def named(self, name: str) -> list[Person]:
        return [person for person in self.by_id.values() if name and person.name == name]

    def learn(self, person: Person, entries: Sequence[Entry]) -> None:
        for entry in entries:
            person.gallery.add(entry)
        if entries:
            person.template = self._matcher.template(person.gallery.entries)
            self.galleries[person.id] = person.gallery
            self.versions[person.id] = person.gallery.version

    def arrive(self, person: Person, place: Place, settled: bool) -> None:
        person.first = person.first or place
        if settled:
            self.settle(person)
        else:
            self.unsettled.add(person.id)

    def settle(self, person: Person) -> None:
        person.settled = True
        self.unsettled.discard(person.id)

    def remove(self, person: Person) -> None:
        del self.by_id[person.id]
        self.galleries.pop(person.id, None)
        self.versions.pop(person.id, None)
        self.unsettled.discard(person.id)
        for id in person.seen_with:
            self.by_id[id].seen_with.discard(person.id)

    def meet(self, ids: Collection[int]) -> None:
        """Note that these people were seen at once."""
        for id in ids if len(ids) > 1 else ():
            seen_with = self.by_id[id].seen_with
            seen_with.update(ids)
            seen_with.discard(id)

    def match(
        self, template: Template, candidates: Collection[Person], place: Place | None
    ) -> Match | None:
        """The likeliest candidate, for a face that appeared at `place`."""
        known = [(each, each.template) for each in candidates if each.template]
        count = len(known)
        if count > SHORTLIST:
            scores = np.array([theirs.mean for _, theirs in known]) @ template.mean
            least = np.sort(scores)[-SHORTLIST]
            pairs = zip(known, scores, strict=True)
            known = [p for p, score in pairs if score >= least or nearness_of(p[0].last, place) > 1]
        # The more people are known, the likelier that a stranger looks like one of them.
        prior, looks = -math.log(max(count, 1)), self._matcher.log_odds
        matches = [
            Match(prior + looks(template, theirs) + nearness_of(each.last, place), each)
            for each, theirs in known
        ]
        if not matches:
            return None
        best = max(matches, key=lambda match: match.log_odds)
        rivals = [odds for odds, other in matches if _are_distinct(best.person, other)]
        return Match(contested(best.log_odds, rivals), best.person)

    def merge(self, one: Person, other: Person) -> Event:
        """A settled id stays; else a named one; else the older."""
        kept, former = sorted((one, other), key=lambda p: (not p.settled, not p.name, p.id))
        self.learn(kept, former.gallery.entries)
        kept.name = kept.name or former.name
        kept.first = kept.first or former.first
        kept.last = one.last
        for id in former.seen_with:
            self.meet((kept.id, id))
        self.remove(former)
        self.settle(kept)
        self._aliases[former.id] = kept.id
        if len(self._aliases) > _MOST_ALIASES:
            del self._aliases[next(iter(self._aliases))]
        return Event("merged", kept.id, kept.name, former.id)


def may_merge(one: Person, other: Person) -> bool:
    both_settled = one.settled and other.settled
    return one is not other and not both_settled and not _are_distinct(one, other)


def _are_distinct(one: Person, other: Person) -> bool:
    return other.id in one.seen_with or bool(one.name and other.name and one.name != other.name)


def nearness_of(vanished: Place | None, appeared: Place | None) -> float:
    """The log odds that place and time add. Across a cut they add none."""
    if vanished and appeared and vanished.shot == appeared.shot:
        seconds = appeared.seconds - vanished.seconds
        return nearness(vanished.box, appeared.box, seconds) if seconds > 0 else 0.0
    return 0.0
