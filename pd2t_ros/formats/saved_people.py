"""Knows which files hold whom, whatever names they were saved under."""

import secrets
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from pd2t_ros.errors import InputError
from pd2t_ros.formats.people import SUFFIX, load_person, read_keys, save_person
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Person


class SavedPeople:
    """Every file of one person shares a random key."""

    def __init__(self, identifier: Identifier) -> None:
        self.identifier = identifier
        self._keys: dict[int, set[str]] = defaultdict(set)

    def save(self, person: Person, path: Path, name: str) -> None:
        keys = self._keys_of(person) | read_keys(path) if self.holds(path, person) else None
        keys = keys or self._keys_of(person) or {secrets.token_hex(16)}
        save_person(path, name, person.gallery.samples, keys)
        self._keys[person.id] |= keys
        self.identifier.name(person.id, name)

    def load(self, path: Path, points: int, name: str | None = None) -> int:
        saved_name, samples = load_person(path, points)
        id = self.identifier.load(name or saved_name, samples)
        self._keys[id] |= read_keys(path)
        return id

    def holds(self, path: Path, person: Person) -> bool:
        return bool(read_keys(path) & self._keys_of(person))

    def erase(self, people: list[Person], folder: Path, named: Path | None) -> list[Person]:
        """Remove the `named` file, and all that hold its person or these. Return who they held."""
        keys = read_keys(named) if named else set()
        keys = keys.union(*map(self._keys_of, people))
        drafts = folder.glob(".*.part")  # a save that was killed leaves one
        files = {path: read_keys(path) for path in (*folder.glob(f"*{SUFFIX}"), *drafts)}
        while more := {key for each in files.values() if each & keys for key in each} - keys:
            keys |= more
        for path in [path for path, each in files.items() if each & keys or path == named]:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"cannot remove {path}: {error.strerror}") from error
        known = self.identifier.people.by_id.values()
        return [person for person in known if person in people or self._keys_of(person) & keys]

    def _keys_of(self, person: Person) -> set[str]:
        """With those of the ids that merged into theirs."""
        found: set[str] = set()
        for id, keys in self._keys.items():
            with suppress(InputError):  # forgotten
                if self.identifier.people.get(id) is person:
                    found |= keys
        return found
