"""Exports the least trusted frames, which are the ones to label next."""

from collections.abc import Sequence
from pathlib import Path

import cv2

from pd2t_ros.faces import Face
from pd2t_ros.files import write_noted
from pd2t_ros.sources.frames import Frame

_COUNT, _APART = 10, 15  # frames; neighbours would teach the same thing


class ToLabelWriter:
    def __init__(self, folder: Path, pictures: Path | None = None) -> None:
        """Frames from the folder `pictures` are copied, so that labels bear their names."""
        self._folder, self._pictures = folder, pictures
        self.digests: dict[Path, str] = {}
        self._worst: list[tuple[float, Frame]] = []
        folder.mkdir(exist_ok=True)

    def write(self, frame: Frame, faces: Sequence[Face]) -> None:
        if faces and all(face.given for face in faces):
            return
        trust = min((face.confidence for face in faces), default=0.0)
        if self._worst and frame.number - self._worst[-1][1].number < _APART:
            if trust >= self._worst[-1][0]:
                return
            self._worst.pop()
        self._worst.append((trust, frame))
        if len(self._worst) > _COUNT:
            del self._worst[max(range(_COUNT + 1), key=lambda index: self._worst[index][0])]

    def close(self) -> None:
        for _, frame in self._worst:
            if self._pictures and frame.file:
                name, content = frame.file, (self._pictures / frame.file).read_bytes()
            else:
                name = f"{frame.number:06}.png"
                content = cv2.imencode(".png", frame.image)[1].tobytes()
            write_noted(self._folder / name, content, self.digests)
