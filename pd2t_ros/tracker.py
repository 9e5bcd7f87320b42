"""The stages in order, frame by frame."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.errors import InputError
from pd2t_ros.faces import Event, Face, KnownPerson
from pd2t_ros.formats.people import load_person
from pd2t_ros.formats.saved_people import SavedPeople
from pd2t_ros.maths.boxes import Box, box_of
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import DEFAULT_MODEL, Settings, settings_of
from pd2t_ros.sources.pixels import as_frame
from pd2t_ros.stages.box_tracker import queue_start
from pd2t_ros.stages.chain import Chain, LastStages
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Person

_FOLDER_GAP = 1.0  # seconds between two looks at people_folder


class Tracker:
    """Follows the faces in one camera's frames. Keywords are the settings of docs/parameters.md."""

    def __init__(
        self,
        mode: str = "online",
        model: str | Path = DEFAULT_MODEL,
        *,
        camera: Camera | None = None,
        **settings: Any,
    ) -> None:
        self._settings = settings_of(Settings, {"mode": mode, "model": model, **settings})
        if mode == "offline":
            raise InputError("offline needs the whole clip: use track_recording, or pd2t track")
        self.camera = camera
        self._model = Model(self._settings.model, self._settings.device)
        self.events: list[Event] = []  # those of the last update
        self._last = LastStages(self._model, self._settings)
        self._chain = Chain(self._model, self._settings, self._last)
        self._identifier = self._last.identifier
        self._saved = SavedPeople(self._model, self._last)
        self._starts: list[Box] = []
        self._reader, self._since_read = self._saved.reader, 0.0
        if self._reader:
            self._reader.read()

    @property
    def present(self) -> list[Event]:
        """Who is here: the `arrived` or `returned` of each person who has not left."""
        return self._identifier.presence.visits

    @property
    def people(self) -> list[KnownPerson]:
        """Everyone who is remembered, or saved in `people_folder`."""
        return self._saved.listing()

    def update(
        self, image: np.ndarray, seconds: float, depth: np.ndarray | None = None
    ) -> list[Face]:
        """The faces in a BGR or grey image, taken at `seconds` on any clock.

        `depth` is an aligned depth image, in metres, or in millimetres as whole numbers.
        """
        if depth is not None and np.ndim(depth) != 2:
            raise InputError(f"depth must have two axes, not the shape {np.shape(depth)}")
        lap = self._chain.lap(as_frame(image), seconds, self._starts, self.camera, depth)
        self._starts, self.events = [], lap.events
        self._follow_folder(lap.elapsed)
        return lap.faces

    def start(self, x: float, y: float, width: float, height: float) -> None:
        """On the next frame, look for a face in the box whose top-left corner is x, y."""
        queue_start(self._starts, box_of(x, y, width, height))

    def configure(self, **changes: Any) -> None:
        """Change live settings between frames."""
        self._settings = self._settings.changed(changes)
        self._chain.configure(self._settings)

    def save(
        self, id: int, path: str | Path | None = None, name: str = "", *, overwrite: bool = False
    ) -> None:
        """Write what is known of a person: to `path`, or else by `name` into `people_folder`.

        The name defaults to the file's.
        A file that holds anyone or anything else is replaced only with `overwrite`.
        """
        path = self._saved.folder.path(name) if path is None else Path(path)
        person = self._identifier.people.get(id)
        name = name or path.stem
        if not (overwrite or self._may_replace(path, person, name)):
            raise InputError(
                f"{path} exists, and is not known to hold this person; choose another path, load "
                "it first, or pass overwrite=True"
            )
        self._saved.save(person, path, name)

    def load(self, path: str | Path) -> int:
        """Know a saved person from now on; return their id."""
        return self._saved.load(Path(path)).id

    def rename(self, name: str, new_name: str) -> None:
        """Rename a person, and their file in `people_folder`."""
        self._saved.rename(name, new_name)

    def forget(self, id: int | str, *, files: bool = False) -> list[Path]:
        """Erase a person, by id or name, from memory and `people_folder`; return the deleted files.

        With `files`, also delete every other file that they were saved to or loaded from.
        If still in view, they become a newcomer.
        """
        who = id if isinstance(id, str) else self._identifier.people.get(id)
        return self._saved.forget(who, elsewhere=files)

    def forget_all(self) -> list[Path]:
        """Erase everyone from memory and `people_folder`; return the deleted files."""
        return self._saved.forget_all()

    def _follow_folder(self, elapsed: float) -> None:
        self._since_read += elapsed
        if self._reader and self._since_read >= _FOLDER_GAP:
            self._since_read = 0.0
            try:
                self._reader.read()
            except InputError as error:  # the frame's faces are good all the same
                logging.getLogger(__name__).warning("%s", error)

    def _may_replace(self, path: Path, person: Person, name: str) -> bool:
        if not path.exists() or not path.stat().st_size or self._saved.holds(path, person):
            return True
        try:
            saved_name, samples = load_person(path, self._model.markup.points)
        except InputError:
            return False
        if saved_name != name or not person.gallery.samples:
            return False
        # An identifier of its own, so that ours learns nothing from a stranger's file.
        judge = Identifier(self._model, self._settings)
        return judge.load("", person.gallery.samples) == judge.load(name, samples)
