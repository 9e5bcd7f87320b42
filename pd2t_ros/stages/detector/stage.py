"""Turns given boxes and detections into tracks."""

import secrets
from typing import NamedTuple

import numpy as np

from pd2t_ros.maths.boxes import Box
from pd2t_ros.models.fits import Detection
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings
from pd2t_ros.stages.detector.roster import Roster
from pd2t_ros.stages.detector.search import GenericSearch
from pd2t_ros.stages.detector.subject import Subject
from pd2t_ros.stages.lap import SAME_PLACE, Lap, Start, Track, view_round
from pd2t_ros.stages.method import method_of

_URGENT, _RECENT = 0.3, 4.0  # seconds after a loss: search on every frame, then on every other
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 3.0
_NEAR = SAME_PLACE + 0.1  # a detection is less exact than a fit
_TURNED = 1.2  # radians
_DISAGREEMENT = 0.15  # of the box
_SURE = 0.75  # a detection this good always gets a track; of weaker ones, two a lap


class _Decoy(NamedTuple):
    """A place that looked like a face and was none; each time, it is left alone for longer."""

    box: Box
    pause: float
    until: float


def _same(box: Box, other: Box) -> bool:
    """An upside-down face also looks a little like an upright one, so both get a try."""
    distance, _, turn = box.difference(other)
    return distance < _NEAR and turn < _TURNED


class Detector:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.roster, self._model = Roster(model, settings), model
        self.run = "f" + secrets.token_hex(3)
        self._search = GenericSearch(model.finder, settings)
        self._always = method_of(settings).detect_always or settings.mode == "offline"
        self._tracks, self._seconds = 0, 0.0
        self._decoys: list[_Decoy] = []

    @property
    def settings(self) -> Settings:
        return self.roster.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.roster.settings = settings

    def step(self, lap: Lap) -> Lap:
        assert lap.image is not None
        self._seconds += lap.elapsed
        if lap.run != self.run:  # these ids were another detector's
            lap.run, lap.dropped = self.run, []
            for track in lap.tracks:
                track.subject, self._tracks = None, max(self._tracks, track.number)
        self._note_decoys(lap)
        self.roster.review(lap)
        for track in lap.tracks:
            if track.accepted:
                self._search.confirm(track.box)
        for start in lap.starts:
            self._start(lap, lap.image, start)
        if self._always and self.settings.pictorial_detector:
            self._detect_tracked(lap, lap.image)
        self._admit(lap, lap.image, self._sightings(lap, lap.image))
        lap.subjects = {id: subject.name for id, subject in self.roster.subjects.items()}
        return lap

    def _sightings(self, lap: Lap, image: np.ndarray) -> list[Detection]:
        settings, shown = self.settings, {track.subject for track in lap.tracks if track.accepted}
        lost = [each for id, each in self.roster.subjects.items() if each.box and id not in shown]
        # A face that awaits its id is most likely the one that was lost.
        awaited = sum(track.accepted and track.subject is None for track in lap.tracks)
        lost = sorted(lost, key=lambda subject: subject.absent_for)[
            awaited * settings.generic_detector :
        ]
        recent = [subject for subject in lost if subject.absent_for < _RECENT]
        found: list[Detection] = []
        if settings.generic_detector:
            found += self._search.routine(
                lap, image, settings.smallest_face, busy=bool(shown or recent)
            )
            due = recent and (recent[0].absent_for < _URGENT or lap.number % 2)
            if due and (box := recent[lap.number // 2 % len(recent)].box):
                found += self._search.like(lap, image, box)
        if settings.pictorial_detector and lost:
            found += self._search_for(lost, len(recent), lap, image)
        return found

    def _search_for(
        self, lost: list[Subject], recent: int, lap: Lap, image: np.ndarray
    ) -> list[Detection]:
        """Their own models look for the lost by turns: seldom, if the generic one looks too."""
        alone = self._always or not self.settings.generic_detector
        gap = 1 if alone else 6 if recent else 30
        if lap.number % gap:
            return []
        turn = lap.number // gap
        subject = lost[turn % (recent if recent and turn % 8 else len(lost))]
        found = subject.search(image, self._search.mean_shape, turns=3 if alone and recent else 1)
        return [Detection(_SURE * score / (1 + score), box) for score, box in found]

    def _detect_tracked(self, lap: Lap, image: np.ndarray) -> None:
        """PD²T's way: on every frame, the subject's own model has the last word on the box."""
        for track in lap.tracks:
            if track.subject is not None:
                for _, box in self.roster.subjects[track.subject].search_near(image, track.box):
                    if track.lost_for or box.distance(track.box) > _DISAGREEMENT:
                        track.box = box

    def _start(self, lap: Lap, image: np.ndarray, start: Start) -> None:
        if start.subject is None:
            near = (each for each in lap.tracks if each.box.distance(start.box) < SAME_PLACE)
            track = self._place(lap, image, start.box, given=True) or next(near, None)
        elif start.subject not in self.roster.subjects:
            return
        else:
            own = [each for each in lap.tracks if each.subject == start.subject]
            lap.tracks[:] = [
                each
                for each in lap.tracks
                if each in own or each.box.distance(start.box) >= SAME_PLACE
            ]
            track = own[0] if own else self._new_track(lap, image, start.box)
            track.box, track.view, track.subject = (
                start.box,
                view_round(image, start.box),
                start.subject,
            )
            track.accepted, track.lost_for, track.sample = True, 0.0, None
        if track:
            track.given = True

    def _admit(self, lap: Lap, image: np.ndarray, detections: list[Detection]) -> None:
        placed: list[Box] = []
        weak = 0
        for score, box in sorted(detections, reverse=True):
            false_positives = [
                d.box
                for d in self._decoys
                if d.until > self._seconds and 0.6 < d.box.size / box.size < 1.6
            ]
            if any(_same(box, other) for other in placed + false_positives):
                continue
            if score < _SURE and weak >= (2 if lap.number > 1 else 8):
                break
            if self._place(lap, image, box):
                placed.append(box)
                weak += score < _SURE

    def _place(self, lap: Lap, image: np.ndarray, box: Box, given: bool = False) -> Track | None:
        """The track that tries this box, unless the face there is tracked already."""
        near = [track for track in lap.tracks if track.box.distance(box) < _NEAR]
        if any(track.accepted or (track.given and not track.lost_for) for track in near):
            return None
        if near := [track for track in near if _same(track.box, box)]:
            track = near[0]
            track.box, track.view = box, view_round(image, box)
        elif len(lap.tracks) < self.settings.max_faces:
            track = self._new_track(lap, image, box)
            track.given = given
            self.roster.greet(track, lap)
        else:
            return None
        return track

    def _new_track(self, lap: Lap, image: np.ndarray, box: Box) -> Track:
        self._tracks += 1
        lap.tracks.append(Track(self._tracks, box, view_round(image, box)))
        return lap.tracks[-1]

    def _note_decoys(self, lap: Lap) -> None:
        self._decoys = [
            each for each in self._decoys[-100:] if self._seconds < each.until + _LONGEST_PAUSE
        ]
        for track in lap.dropped:
            if track.sample is None and track.confidence < 0.1:
                earlier = [each for each in self._decoys if each.box.distance(track.box) < 0.2]
                pause = min(
                    2 * max((each.pause for each in earlier), default=_FIRST_PAUSE / 2),
                    _LONGEST_PAUSE,
                )
                self._decoys = [each for each in self._decoys if each not in earlier]
                self._decoys.append(_Decoy(track.box, pause, self._seconds + pause))
