"""What is the face doing? Each estimator adds its own fields to every face."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.faces import Face, Pose
from pd2t_ros.models.folder import Model
from pd2t_ros.models.head import HeadModel
from pd2t_ros.settings import Settings
from pd2t_ros.stages.lap import Lap
from pd2t_ros.stages.method import method_of


class Estimator(Protocol):
    """One person has one of each."""

    def estimate(self, face: Face, lap: Lap, settings: Settings) -> dict[str, Any]:
        """Values for some of the fields of `Face`."""


class PoseEstimator:
    def __init__(self, head: HeadModel, learns: bool) -> None:
        self._head, self._learns = head, learns
        self._next: tuple[int, int] | None = None  # the track and lap that would follow on

    def estimate(self, face: Face, lap: Lap, settings: Settings) -> dict[str, Any]:
        if lap.cut or self._next != (face.track, lap.number):
            self._head.restart()
        self._next = face.track, lap.number + 1
        camera = camera_of(lap.camera, lap.width, lap.height, settings)
        trusted = self._learns and face.confidence >= settings.learn_confidence
        pose = self._head.pose(face.points, face.visibility, camera, settings.head_size, trusted)
        return {"pose": pose if lap.depth is None else _at_depth(pose, face, lap.depth, camera)}


class Signals:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.settings, self._model, self._learns = settings, model, method_of(settings).learns
        self._people: dict[int, list[Estimator]] = {}

    def step(self, lap: Lap) -> Lap:
        if lap.camera:  # a calibration that cannot fit is refused at once, not at the first face
            lap.camera = lap.camera.resized(lap.width, lap.height)
        present = {face.id for face in lap.faces}
        for id in [id for id in self._people if id not in present and id not in lap.galleries]:
            del self._people[id]
        for index, face in enumerate(lap.faces):
            if face.id not in self._people:
                self._people[face.id] = self._estimators()
            for estimator in self._people[face.id]:
                face = replace(face, **estimator.estimate(face, lap, self.settings))
            lap.faces[index] = face
        return lap

    def _estimators(self) -> list[Estimator]:
        head = self._model.new_head()
        return [PoseEstimator(head, self._learns)] if head else []


def camera_of(known: Camera | None, width: int, height: int, settings: Settings) -> Camera:
    if known:
        return known.resized(width, height)
    return Camera.from_field_of_view(width, height, settings.field_of_view)


def _at_depth(pose: Pose, face: Face, depth: np.ndarray, camera: Camera) -> Pose:
    """The pose scaled along its ray to the median depth under the visible points."""
    zoom = np.array(depth.shape[::-1]) / (camera.width, camera.height)
    cells = ((face.points[face.visibility > 0.5] + 0.5) * zoom).astype(int)
    cells = cells[((cells >= 0) & (cells < depth.shape[::-1])).all(1)]
    metres = depth[cells[:, 1], cells[:, 0]] * (1 if depth.dtype.kind == "f" else 0.001)
    # Points on the outline may read the wall behind, and holes read 0 or NaN.
    metres = metres[np.isfinite(metres) & (metres > 0)]
    if len(metres) < max(len(face.points) // 4, 1):
        return pose
    scale = float(np.quantile(metres, 0.45)) / pose.centre[2]
    return Pose(pose.rotation, pose.centre * scale, pose.origin * scale)
