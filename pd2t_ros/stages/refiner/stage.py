"""Turns accepted fits into faces."""

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.faces import Face, Pose
from pd2t_ros.models.fits import Fit, Portrait
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import Lap, Track
from pd2t_ros.stages.method import method_of
from pd2t_ros.stages.refiner.head import HeadModel, at_depth, head_model
from pd2t_ros.stages.refiner.output_filter import OutputFilter
from pd2t_ros.stages.refiner.personal import PersonalModels


class _Person:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.models = PersonalModels(model, settings, method_of(settings).aam)
        self.steadier, self.head, self.last_lap = OutputFilter(model.markup), head_model(model), -1


class Refiner:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._model, self._method = settings, model, method_of(settings)
        self._people: dict[int, _Person] = {}
        self._run = ""

    def step(self, lap: Lap) -> Lap:
        if self._run not in ("", lap.run):
            self._people = {}
        self._run = lap.run
        for id in self._people.keys() - lap.subjects.keys():
            del self._people[id]
        for id in {lesson.subject for lesson in lap.lessons}:
            self._person(id).models.learn(
                [sample for subject, sample in lap.lessons if subject == id]
            )
        for track in lap.tracks:
            if track.accepted and track.subject is not None and track.fit and track.sample:
                lap.faces.append(self._face(track.subject, track, track.fit, track.sample, lap))
        lap.faces.sort(key=lambda face: face.id)
        return lap

    def forget(self, id: int) -> None:
        self._people.pop(id, None)

    def models_of(self, id: int) -> PersonalModels:
        return self._person(id).models

    def _person(self, id: int) -> _Person:
        if id not in self._people:
            self._people[id] = _Person(self._model, self.settings)
        return self._people[id]

    def _face(self, id: int, track: Track, fit: Fit, sample: Portrait, lap: Lap) -> Face:
        person, settings = self._person(id), self.settings
        if person.last_lap != lap.number - 1:
            person.steadier.restart()
            if person.head:
                person.head.restart()
        person.last_lap = lap.number
        learning = settings.mode != "generic"
        points = person.models.refine(fit, sample) if learning else fit.points
        points = person.steadier.steady(
            points, fit.uncertainty, settings.smoothing * self._method.smoothing
        )
        trusted = learning and track.confidence >= settings.learn_confidence
        pose = self._pose(person.head, points, fit, lap, trusted) if person.head else None
        return Face(
            id,
            points,
            track.confidence,
            fit.visibility,
            fit.uncertainty,
            fit.box,
            pose,
            lap.subjects.get(id, ""),
        )

    def _pose(self, head: HeadModel, points: np.ndarray, fit: Fit, lap: Lap, learn: bool) -> Pose:
        camera = camera_of(lap.camera, lap.width, lap.height, self.settings)
        pose = head.pose(points, fit.visibility, camera, self.settings.head_size, learn)
        return (
            pose if lap.depth is None else at_depth(pose, points, fit.visibility, lap.depth, camera)
        )


def camera_of(known: Camera | None, width: int, height: int, settings: Settings) -> Camera:
    if known:
        return known.resized(width, height)
    return Camera.from_field_of_view(width, height, settings.field_of_view)
