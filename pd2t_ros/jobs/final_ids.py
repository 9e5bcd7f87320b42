"""Holds frames back until their ids are settled, so that a file has only final ids."""

import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np

from pd2t_ros.faces import Face, Outcome
from pd2t_ros.sources.frames import Frame, Tracked

_BYTES_IN_MEMORY = 64 * 2**20  # of waiting images; any more wait on disk
_IMAGES_A_FILE = 64


class _Waiting(NamedTuple):
    frame: Frame
    faces: list[Face]
    on_disk: tuple[IO[bytes], int] | None  # where the frame's image is


class FinalIds:
    def __init__(self, keeps_images: bool) -> None:
        """Without `keeps_images`, a frame that had to wait has only its image's shape."""
        self._keeps_images = keeps_images
        self._waiting: deque[_Waiting] = deque()
        self._merged: dict[int, tuple[int, str]] = {}  # a former id's new id and name
        self._files: deque[IO[bytes]] = deque()
        self._stored = 0

    def push(self, frame: Frame, outcome: Outcome) -> Tracked:
        """The frames that are ready now."""
        for event in outcome.events:
            if event.former_id is not None:
                self._merged[event.former_id] = event.id, event.name
        while self._waiting and self._is_ready(self._waiting[0].faces, outcome):
            yield self._release()
        if self._waiting or not self._is_ready(outcome.faces, outcome):
            self._waiting.append(self._put_by(frame, outcome.faces))
        else:
            self._merged.clear()
            yield frame, outcome.faces

    def flush(self) -> Iterator[tuple[Frame, list[Face]]]:
        """The rest, since nothing more will merge."""
        while self._waiting:
            yield self._release()

    def _is_ready(self, faces: list[Face], outcome: Outcome) -> bool:
        return not any(self._final(face).id in outcome.unsettled for face in faces)

    def _final(self, face: Face) -> Face:
        while face.id in self._merged:
            id, name = self._merged[face.id]
            face = replace(face, id=id, name=name)
        return face

    def _put_by(self, frame: Frame, faces: list[Face]) -> _Waiting:
        image, place = frame.image, None
        if self._keeps_images:
            if (len(self._waiting) + 1) * image.nbytes <= _BYTES_IN_MEMORY:
                return _Waiting(frame, faces, None)
            if not self._files or self._stored % _IMAGES_A_FILE == 0:
                self._files.append(tempfile.TemporaryFile())  # noqa: SIM115
            file, self._stored = self._files[-1], self._stored + 1
            place = file, file.seek(0, 2)
            np.save(file, image)
        return _Waiting(
            frame._replace(image=np.broadcast_to(np.uint8(0), image.shape)), faces, place
        )

    def _release(self) -> tuple[Frame, list[Face]]:
        frame, faces, on_disk = self._waiting.popleft()
        if on_disk:
            file, offset = on_disk
            file.seek(offset)
            frame = frame._replace(image=np.load(file))
            while self._files[0] is not file:
                self._files.popleft().close()
        while self._files and not self._waiting:
            self._files.popleft().close()
        final = (replace(self._final(face), settled=True) for face in faces)
        return frame, sorted(final, key=lambda face: face.id)
