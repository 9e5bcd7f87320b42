"""The five stages in order, frame by frame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pd2t_ros.camera import Camera
from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.formats.people import load_person, save_person
from pd2t_ros.maths.boxes import box_of
from pd2t_ros.maths.threads import one_thread
from pd2t_ros.models.folder import Model
from pd2t_ros.settings import Settings, settings_of
from pd2t_ros.sources.pixels import as_frame
from pd2t_ros.stages.box_tracker import BoxTracker, queue_start
from pd2t_ros.stages.detector import Detector
from pd2t_ros.stages.evaluator import Evaluator
from pd2t_ros.stages.lap import Lap, Start
from pd2t_ros.stages.localiser import Localiser
from pd2t_ros.stages.refiner import Refiner


class Stages:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.box_tracker, self.detector = BoxTracker(settings), Detector(model, settings)
        self.localiser, self.evaluator = Localiser(model, settings), Evaluator(model, settings)
        self.refiner = Refiner(model, settings)
        self._finished: Lap | None = None

    def lap(
        self,
        image: np.ndarray,
        seconds: float,
        starts: Sequence[Start] = (),
        camera: Camera | None = None,
        depth: np.ndarray | None = None,
    ) -> Lap:
        with one_thread:
            lap = self.box_tracker.step(image, seconds, self._finished, starts)
            lap.camera, lap.depth = camera, depth
            for stage in (self.detector, self.localiser, self.evaluator, self.refiner):
                stage.step(lap)
        lap.image, self._finished = None, lap
        return lap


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
        self._stages, self._starts = Stages(self._model, self._settings), list[Start]()

    def update(
        self, image: np.ndarray, seconds: float, depth: np.ndarray | None = None
    ) -> list[Face]:
        """The faces in a BGR or grey image, taken at `seconds` on any clock.

        `depth` is an aligned depth image, in metres, or in millimetres as whole numbers.
        """
        if depth is not None and np.ndim(depth) != 2:
            raise InputError(f"depth must have two axes, not the shape {np.shape(depth)}")
        lap = self._stages.lap(as_frame(image), seconds, self._starts, self.camera, depth)
        self._starts = []
        return lap.faces

    def start(self, x: float, y: float, width: float, height: float) -> None:
        """On the next frame, look for a face in the box whose top-left corner is x, y."""
        queue_start(self._starts, box_of(x, y, width, height))

    def configure(self, **changes: Any) -> None:
        """Change live settings between frames."""
        settings = self._settings.changed(changes)
        stages = self._stages
        for stage in (stages.box_tracker, stages.detector, stages.evaluator, stages.refiner):
            stage.settings = self._settings = settings

    def save(self, id: int, path: str | Path, name: str = "") -> None:
        """Write what is known of a person. The name defaults to the file's."""
        subject, path = self._stages.detector.roster.subject(id), Path(path)
        save_person(path, name or path.stem, subject.samples)
        subject.name = name or path.stem

    def load(self, path: str | Path) -> int:
        """Know a saved person from now on; return the id that they will have."""
        name, samples = load_person(Path(path), self._model.markup.points)
        return self._stages.detector.roster.introduce(samples, name)

    def forget(self, id: int) -> None:
        """Erase a person from memory. If still in view, they become a newcomer."""
        self._stages.detector.roster.forget(id)
        self._stages.refiner.forget(id)
