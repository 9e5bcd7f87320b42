"""The stages in order, frame by frame."""

from pathlib import Path
from typing import Any

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.errors import InputError
from pd2t_ros.faces import Event, Face
from pd2t_ros.formats.people import load_person
from pd2t_ros.formats.saved_people import SavedPeople
from pd2t_ros.maths.boxes import Box, box_of
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings, settings_of
from pd2t_ros.sources.pixels import as_frame
from pd2t_ros.stages.box_tracker import queue_start
from pd2t_ros.stages.chain import Chain, LastStages
from pd2t_ros.stages.identifier import Identifier
from pd2t_ros.stages.identifier.people import Person


class Tracker:
    """Follows the faces in one camera's frames. Keywords are the settings of docs/parameters.md."""

    def __init__(
        self,
        mode: str = "online",
        model: str | Path = "face68",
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
        self._saved = SavedPeople(self._identifier)
        self._starts: list[Box] = []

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
        return lap.faces

    def start(self, x: float, y: float, width: float, height: float) -> None:
        """On the next frame, look for a face in the box whose top-left corner is x, y."""
        queue_start(self._starts, box_of(x, y, width, height))

    def configure(self, **changes: Any) -> None:
        """Change live settings between frames."""
        self._settings = self._settings.changed(changes)
        self._chain.configure(self._settings)

    def save(self, id: int, path: str | Path, name: str = "", *, overwrite: bool = False) -> None:
        """Write what is known of a person. The name defaults to the file's.

        A file that holds anyone or anything else is replaced only with `overwrite`.
        """
        path, person = Path(path), self._identifier.people.get(id)
        name = name or path.stem
        if not (overwrite or self._may_replace(path, person, name)):
            raise InputError(
                f"{path} exists, and is not known to hold this person; choose another path, load "
                "it first, or pass overwrite=True"
            )
        self._saved.save(person, path, name)

    def load(self, path: str | Path) -> int:
        """Know a saved person from now on; return their id."""
        return self._saved.load(Path(path), self._model.markup.points)

    def forget(self, id: int) -> None:
        """Erase a person from memory. If still in view, they become a newcomer."""
        self._last.forget(id)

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
