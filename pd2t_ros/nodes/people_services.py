"""The services that save, load and forget people."""

import re
from pathlib import Path
from typing import Any

from pd2t_ros import srv
from pd2t_ros.errors import InputError
from pd2t_ros.formats.messages import face_name, face_number
from pd2t_ros.formats.people import SUFFIX
from pd2t_ros.formats.saved_people import SavedPeople
from pd2t_ros.nodes.ring import RingNode
from pd2t_ros.nodes.services import serve
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Person


class PeopleServices:
    def __init__(self, node: RingNode) -> None:
        """`node` is the one that hosts the identifier."""
        self._node = node
        self._files: SavedPeople | None = None
        serve(node, srv.Person, "save_person", self._save)
        serve(node, srv.Person, "load_person", self._load)
        serve(node, srv.Person, "forget_person", self._forget)

    @property
    def _identifier(self) -> Identifier:
        identifier: Identifier = self._node.stage.identifier
        return identifier

    @property
    def _saved(self) -> SavedPeople:
        """Each configuring of the node makes a new identifier."""
        if self._files is None or self._files.identifier is not self._identifier:
            self._files = SavedPeople(self._identifier)
        return self._files

    def _person(self, id: str) -> Person:
        return self._identifier.people.get(face_number(self._identifier.run, id))

    def _save(self, request: Any, response: Any) -> None:
        path, person = self._path(request.name), self._person(request.id)
        if path.exists() and not self._saved.holds(path, person):
            raise InputError(
                f"someone is saved as {request.name} already; load or forget them first"
            )
        self._saved.save(person, path, request.name)
        response.id = face_name(self._identifier.run, person.id)

    def _load(self, request: Any, response: Any) -> None:
        id = self._saved.load(
            self._path(request.name), self._node.model.markup.points, request.name
        )
        response.id = face_name(self._identifier.run, id)

    def _forget(self, request: Any, response: Any) -> None:
        """By id or by name: from memory, and from the folder."""
        people = [self._person(request.id)] if request.id else []
        name = people[0].name if people else request.name
        if name or not people:
            people, path = self._identifier.people.named(name), self._path(name)
            if not (people or path.exists()):
                raise InputError(f"nobody is known or saved as {name}")
            people = self._saved.erase(people, path.parent, path)
        for person in people:
            self._node.stage.forget(person.id)

    def _path(self, name: str) -> Path:
        folder = self._node.options.people_folder
        if not folder:
            raise InputError("set the parameter people_folder first")
        if not re.fullmatch(r"\w[\w '-]{0,49}", name):
            raise InputError(
                f"{name!r} is no name: use up to 50 letters, digits, spaces, ', - and _"
            )
        return Path(folder).expanduser() / f"{name}{SUFFIX}"
