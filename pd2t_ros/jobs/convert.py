"""Writes labels in another format."""

from contextlib import closing
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.io.coco import CocoWriter
from pd2t_ros.io.frames import Frame, files_in
from pd2t_ros.io.labels import read_marks
from pd2t_ros.io.marks import Mark
from pd2t_ros.io.pictures import SUFFIXES, read_picture
from pd2t_ros.io.pts import PtsWriter
from pd2t_ros.io.table import CsvWriter
from pd2t_ros.jobs.results import Writer
from pd2t_ros.maths.boxes import Box


def convert_labels(labels: Path, out: Path, frames: Path | None) -> None:
    if out.exists():
        raise InputError(f"{out} exists already")
    pictures = files_in(frames or labels, *SUFFIXES) if frames or labels.is_dir() else []
    marks, kind = read_marks(labels, pictures), out.suffix.lower()
    if marks.count < 3:
        raise InputError(f"{labels} holds no landmarks")
    out.parent.mkdir(parents=True, exist_ok=True)
    writer: Writer = (
        CsvWriter(out, marks.count)
        if kind == ".csv"
        else CocoWriter(out, marks.count)
        if kind == ".json"
        else PtsWriter(out)
    )
    with closing(writer):
        for number, seconds in zip(*(each.tolist() for each in marks.times), strict=True):
            picture = pictures[number - 1] if number <= len(pictures) else None
            image = read_picture(picture) if picture and kind == ".json" else np.zeros((0, 0))
            frame = Frame(
                number,
                seconds,
                image,
                marks.stamps.get(number),
                file=picture.name if picture else "",
            )
            writer.write(frame, [_face(mark) for mark in marks.at(number)])


def _face(mark: Mark) -> Face:
    shown, confidence = (
        np.isfinite(mark.points[:, 0]).astype(float),
        float(np.nan_to_num(mark.confidence, nan=1)),
    )
    return Face(mark.id, mark.points, confidence, shown, 0 * shown, Box(0, 0, 1), given=True)
