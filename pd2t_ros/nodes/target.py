"""Chooses the face that a robot's head should follow."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.faces import Face
from pd2t_ros.maths.boxes import Box
from pd2t_ros.stages.lap import Lap


class Aim(NamedTuple):
    id: int
    point: np.ndarray  # metres, in the optical frame; 1 m ahead for a model that has no pose
    seen: bool  # or else only its box is followed


class TargetChooser:
    def __init__(self) -> None:
        self._chosen: int | None = None  # by the user; taken again whenever they are seen
        self._face: Face | None = None
        self._run = ""

    def choose(self, id: int | None) -> None:
        self._chosen = id
        if id is None:
            self._face = None

    def aim(self, lap: Lap, camera: Camera) -> Aim | None:
        if self._run not in ("", lap.run):
            self._chosen, self._face = None, None
        self._run = lap.run
        for event in lap.events:
            if event.kind == "merged" and self._chosen == event.former_id:
                self._chosen = event.id
            if event.kind == "merged" and self._face and self._face.id == event.former_id:
                self._face = replace(self._face, id=event.id)
        faces, last = {face.id: face for face in lap.faces}, self._face
        face = faces.get(self._chosen) if self._chosen is not None else None
        if last and not (face := face or faces.get(last.id)):
            for track in lap.tracks:
                if track.identity and track.identity.id == last.id:
                    point = _point(last, camera)
                    shift = _ray(track.box, camera) - _ray(last.box, camera)
                    return Aim(last.id, point + point[2] * shift, seen=False)
        self._face = face = face or min(lap.faces, key=_distance, default=None)
        return Aim(face.id, _point(face, camera), seen=True) if face else None


def _ray(box: Box, camera: Camera) -> np.ndarray:
    return np.append(camera.rays(np.array([box[:2]]))[0], 1)


def _point(face: Face, camera: Camera) -> np.ndarray:
    return face.pose.origin if face.pose else _ray(face.box, camera)


def _distance(face: Face) -> float:
    return float(np.linalg.norm(face.pose.origin)) if face.pose else 1 / face.box.size
