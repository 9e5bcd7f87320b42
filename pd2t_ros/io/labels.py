"""Reads landmarks in any of the formats."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.io.coco import read_coco
from pd2t_ros.io.marks import Marks, frame_of
from pd2t_ros.io.messages import nanoseconds_of
from pd2t_ros.io.pts import read_pts, read_pts_folder
from pd2t_ros.io.sources import is_bag
from pd2t_ros.io.table import read_table


def read_marks(path: Path, pictures: Sequence[Path] = (), topic: str | None = None) -> Marks:
    """`pictures` are the frames, if they are files, so that labels can go by their names."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    numbers = {picture.stem.casefold(): number for number, picture in enumerate(pictures, 1)}
    if is_bag(path):
        return _read_bag(path, topic)
    if path.is_dir():
        return read_pts_folder(path, numbers)
    if path.suffix.lower() == ".pts":
        marks = Marks(path)
        marks.add(
            1 if len(pictures) == 1 else frame_of(path.name, numbers, path), "0", read_pts(path)
        )
        return marks
    return read_coco(path, numbers) if path.suffix.lower() == ".json" else read_table(path)


def _read_bag(path: Path, topic: str | None) -> Marks:
    from pd2t_ros.io.bag_files import Bag

    bag, marks = Bag(path), Marks(path)
    topic = bag.choose(topic, ["pd2t_ros/msg/Faces"], "pd2t_ros/Faces")
    messages = (record.message for record in bag.records([topic]) if record.message)
    for message in messages:
        frame = max(message.frame, marks.frames + 1)
        marks.stamps[frame] = stamp = nanoseconds_of(message.header)
        marks.note_frame(frame, (stamp - next(iter(marks.stamps.values()))) / 1e9)
        for face in message.faces:
            if len(face.x) != len(face.y):
                raise InputError(
                    f"{path}: a face in frame {frame} has {len(face.x)} x and {len(face.y)} y"
                )
            marks.add(frame, str(face.number), np.c_[face.x, face.y], face.confidence)
    return marks
