"""Writes a job's outputs, frame by frame."""

import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face, Outcome
from pd2t_ros.files import check_apart, write_atomically
from pd2t_ros.formats import ros4hri
from pd2t_ros.formats.coco import CocoWriter
from pd2t_ros.formats.pts import PtsWriter
from pd2t_ros.formats.table import CsvWriter
from pd2t_ros.formats.to_label import ToLabelWriter
from pd2t_ros.formats.viewers import OverlayWriter, Window
from pd2t_ros.jobs.final_ids import FinalIds
from pd2t_ros.jobs.job import Job, read_record, record_path
from pd2t_ros.models.markup import Markup
from pd2t_ros.sources.frames import Frame, Tracked


class Writer(Protocol):
    def write(self, frame: Frame, faces: Sequence[Face]) -> None: ...

    def close(self) -> None: ...


class Results:
    """Files open at the first frame, so that an unreadable input costs no earlier result."""

    def __init__(self, job: Job, markup: Markup) -> None:
        outputs = job.outputs
        check_apart(job.inputs, outputs.paths + [record_path(path) for path in outputs.paths])
        self._folders = [path for path in (outputs.pts, outputs.bag, outputs.to_label) if path]
        for path in outputs.paths:
            if path.exists() and path.is_dir() != (path in self._folders):
                raise InputError(
                    f"{path} is a {'folder' if path.is_dir() else 'file'}, which this output "
                    "cannot be"
                )
        for folder in self._folders:
            if (
                folder.exists()
                and any(folder.iterdir())
                and read_record(folder).get("finished") is not False
            ):
                raise InputError(f"{folder} is not empty; remove it, or choose another folder")
        if outputs.video and outputs.video.suffix.lower() not in OverlayWriter.SUFFIXES:
            raise InputError(f"{outputs.video} must end in {', '.join(OverlayWriter.SUFFIXES)}")
        if outputs.ros4hri:
            ros4hri.check_markup(markup.points)
        self._outputs, self._markup, self._record = outputs, markup, job.record()
        self._writers: list[Writer] = []
        self._prompt_writers: list[Writer] = []  # these keep no ids, so need not wait for them
        self._final_ids = FinalIds(keeps_images=bool(outputs.video or outputs.ros4hri))
        self._open = ExitStack()
        self.frames = self.frames_with_faces = 0
        self.ids: set[int] = set()

    def __enter__(self) -> "Results":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            with self._open:
                self._store(self._final_ids.flush())
        except OSError as failure:
            error = failure
        if isinstance(error, OSError):
            where = error.filename or " or ".join(map(str, self._outputs.paths))
            raise InputError(f"cannot write {where}: {error.strerror}") from error
        if self.frames:
            self._note(finished=error is None)

    def write(self, frame: Frame, outcome: Outcome) -> None:
        if not self.frames:
            self._start()
        self.frames += 1
        self.frames_with_faces += bool(outcome.faces)
        self._store(self._final_ids.push(frame, outcome))
        for writer in self._prompt_writers:
            writer.write(frame, outcome.faces)

    def _store(self, tracked: Tracked) -> None:
        for frame, faces in tracked:
            for writer in self._writers:
                writer.write(frame, faces)
            self.ids.update(face.id for face in faces)

    def _start(self) -> None:
        outputs, markup = self._outputs, self._markup

        def add(writer: Writer, writers: list[Writer] = self._writers) -> None:
            writers.append(self._open.enter_context(closing(writer)))

        if outputs.show:
            add(Window(markup.outline), self._prompt_writers)
        self._note(finished=False)
        if outputs.csv:
            add(CsvWriter(outputs.csv, markup.points))
        if outputs.coco:
            add(CocoWriter(outputs.coco, markup.points))
        if outputs.video:
            add(OverlayWriter(outputs.video, markup.outline))
        if outputs.pts:
            add(PtsWriter(_cleared(outputs.pts, "face_*")))
        if outputs.to_label:
            add(ToLabelWriter(_cleared(outputs.to_label, "[0-9]*.png")), self._prompt_writers)
        if outputs.bag:
            from pd2t_ros.formats.bag_writer import BagWriter

            if _cleared(outputs.bag, "*.mcap", "metadata.yaml").exists():
                outputs.bag.rmdir()
            add(BagWriter(outputs.bag, outputs.ros4hri))

    def _note(self, finished: bool) -> None:
        text = json.dumps(self._record | {"finished": finished, "frames": self.frames}, indent=1)
        for path in self._outputs.paths:
            if not (path.parent == Path("/dev") or path.is_fifo()):
                write_atomically(record_path(path), text.encode())


def _cleared(folder: Path, *patterns: str) -> Path:
    """Remove what an unfinished run left."""
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder
