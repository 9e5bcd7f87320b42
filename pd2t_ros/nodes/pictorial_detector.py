"""The detector's node. It owns the people, so it saves, loads and forgets them."""

import re
from pathlib import Path
from typing import Any

from pd2t_ros import srv
from pd2t_ros.errors import InputError
from pd2t_ros.formats.messages import face_name, face_number
from pd2t_ros.formats.people import SUFFIX, load_person, save_person
from pd2t_ros.nodes.laps import Parcel
from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.nodes.services import serve
from pd2t_ros.stages.detector import Detector


class PictorialDetectorNode(RingNode):
    name, make_stage = "pictorial_detector", Detector
    reads = (
        "mode device preset max_faces smallest_face learn_confidence forget_after max_absent "
        "generic_detector pictorial_detector rotation people_folder"
    )

    def __init__(self, composed: bool) -> None:
        super().__init__(composed)
        serve(self, srv.Person, "save_person", self._save)
        serve(self, srv.Person, "load_person", self._load)
        serve(self, srv.Person, "forget_person", self._forget)

    def step(self, parcel: Parcel) -> None:
        if parcel.lap.image is None:
            raise InputError("grey is empty, and the detector needs the frame")
        self.stage.step(parcel.lap)
        parcel.lap.image, parcel.lap.starts, parcel.lap.dropped = None, [], []

    def _save(self, request: Any, response: Any) -> None:
        path, roster = self._path(request.name), self.stage.roster
        subject = roster.subject(face_number(self.stage.run, request.id))
        if path.exists() and subject.name != request.name:
            raise InputError(
                f"someone is saved as {request.name} already; load or forget them first"
            )
        save_person(path, request.name, subject.samples)
        subject.name, response.id = request.name, request.id

    def _load(self, request: Any, response: Any) -> None:
        _, samples = load_person(self._path(request.name), self.model.markup.points)
        response.id = face_name(self.stage.run, self.stage.roster.introduce(samples, request.name))

    def _forget(self, request: Any, response: Any) -> None:
        """By id or by name: from memory, and from the folder."""
        roster = self.stage.roster
        ids = [face_number(self.stage.run, request.id)] if request.id else []
        name = roster.subject(ids[0]).name if ids else request.name
        if name or not ids:
            ids, path = (
                [id for id, each in roster.subjects.items() if each.name == name],
                self._path(name),
            )
            if not (ids or path.exists()):
                raise InputError(f"nobody is known or saved as {name}")
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"cannot remove {path}: {error.strerror}") from error
        for id in ids:
            roster.forget(id)

    def _path(self, name: str) -> Path:
        if not self.options.people_folder:
            raise InputError("set the parameter people_folder first")
        if not re.fullmatch(r"\w[\w '-]{0,49}", name):
            raise InputError(
                f"{name!r} is no name: use up to 50 letters, digits, spaces, ', - and _"
            )
        return Path(self.options.people_folder).expanduser() / f"{name}{SUFFIX}"
