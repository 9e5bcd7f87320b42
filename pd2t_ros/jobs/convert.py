"""Writes labels in another format."""

from contextlib import closing
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.formats.annotations import Annotation
from pd2t_ros.formats.coco import CocoWriter
from pd2t_ros.formats.labels import read_annotations
from pd2t_ros.formats.pts import PtsWriter
from pd2t_ros.formats.table import CsvWriter
from pd2t_ros.jobs.results import Writer
from pd2t_ros.maths.boxes import Box
from pd2t_ros.sources.frames import Frame, files_in
from pd2t_ros.sources.pictures import SUFFIXES, read_picture


def convert_labels(labels: Path, out: Path, frames: Path | None) -> None:
    if out.exists():
        raise InputError(f"{out} exists already")
    pictures = files_in(frames or labels, *SUFFIXES) if frames or labels.is_dir() else []
    annotations, kind = read_annotations(labels, pictures), out.suffix.lower()
    if annotations.count < 3:
        raise InputError(f"{labels} holds no landmarks")
    out.parent.mkdir(parents=True, exist_ok=True)
    writer: Writer = (
        CsvWriter(out, annotations.count)
        if kind == ".csv"
        else CocoWriter(out, annotations.count)
        if kind == ".json"
        else PtsWriter(out)
    )
    with closing(writer):
        for number, seconds in zip(*(each.tolist() for each in annotations.times), strict=True):
            picture = pictures[number - 1] if number <= len(pictures) else None
            image = read_picture(picture) if picture and kind == ".json" else np.zeros((0, 0))
            frame = Frame(
                number,
                seconds,
                image,
                annotations.stamps.get(number),
                file=picture.name if picture else "",
            )
            writer.write(frame, [_face(annotation) for annotation in annotations.at(number)])


def _face(annotation: Annotation) -> Face:
    shown, confidence = (
        np.isfinite(annotation.points[:, 0]).astype(float),
        float(np.nan_to_num(annotation.confidence, nan=1)),
    )
    return Face(
        annotation.id,
        annotation.points,
        confidence,
        shown,
        0 * shown,
        Box(0, 0, 1),
        given=True,
        track=annotation.id,
    )
