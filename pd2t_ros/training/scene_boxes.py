"""Reads a table of the faces in whole photographs."""

import csv
from collections import defaultdict
from pathlib import Path

from pd2t_ros.errors import InputError
from pd2t_ros.formats.text import parse_number, read_text
from pd2t_ros.maths.boxes import Box


def read_scene_boxes(table: Path) -> dict[Path, list[Box]]:
    boxes = defaultdict(list)
    for row in csv.DictReader(read_text(table).splitlines()):
        if not row.keys() >= {"file", "x", "y", "w", "h"}:
            raise InputError(f"{table} needs the columns file,x,y,w,h")
        x, y, width, height = (parse_number(row[key], str(table)) for key in "xywh")
        # A detector's usual box takes in the forehead, and a box round landmarks does not.
        boxes[table.parent / row["file"]].append(
            Box(x + width / 2, y + 0.6 * height, 0.45 * (width + height) + 0.1)
        )
    return dict(boxes)
