"""COCO keypoints JSON, whose coordinates start at the top-left pixel's corner, not its centre."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.faces import Face
from pd2t_ros.files import write_atomically
from pd2t_ros.formats.annotations import Annotations, frame_of
from pd2t_ros.formats.text import read_text
from pd2t_ros.sources.frames import Frame

_ABSENT, _HIDDEN, _VISIBLE = 0, 1, 2


def read_coco(path: Path, pictures: Mapping[str, int]) -> Annotations:
    annotations, text = Annotations(path), read_text(path)
    try:
        content = json.loads(text)
        images = {image["id"]: image for image in content["images"]}
        for note in content["annotations"]:
            if not note.get("keypoints"):
                continue
            image, rows = (
                images[note["image_id"]],
                np.array(note["keypoints"], float).reshape(-1, 3),
            )
            frame = (
                int(image["frame"])
                if "frame" in image and not pictures
                else frame_of(image["file_name"], pictures, path)
            )
            id = note.get("track_id", note.get("attributes", {}).get("track_id"))
            points = np.where(rows[:, 2:] == _ABSENT, np.nan, rows[:, :2] - 0.5)
            annotations.add(frame, str(id or 0), points, float(note.get("score", "nan")))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path} is not COCO keypoints JSON: it has no {error}") from error
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not COCO keypoints JSON: {error}") from error
    return annotations


class CocoWriter:
    def __init__(self, path: Path, points: int) -> None:
        self._path, self._count = path, points
        self._images: list[str] = []  # as JSON, which is far smaller than lists of floats
        self._notes: list[str] = []

    def write(self, frame: Frame, faces: Sequence[Face]) -> None:
        image: dict[str, Any] = {"id": frame.number, "frame": frame.number}
        image["file_name"] = frame.file or f"{frame.number:06}.png"
        if frame.image.size:
            image["height"], image["width"] = frame.image.shape[:2]
        self._images.append(json.dumps(image))
        for face in faces:
            known, points = np.isfinite(face.points).all(1), (face.points + 0.5).round(3)
            flags = np.where(face.visibility >= 0.5, _VISIBLE, _HIDDEN) * known
            rows = zip(np.nan_to_num(points).tolist(), flags.tolist(), strict=True)
            corner, sides = (
                points[known].min(0).tolist(),
                np.ptp(points[known], axis=0).round(3).tolist(),
            )
            note = {
                "id": len(self._notes) + 1,
                "image_id": frame.number,
                "category_id": 1,
                "track_id": face.id,
            }
            shape = {
                "keypoints": [value for point, flag in rows for value in (*point, flag)],
                "num_keypoints": int(known.sum()),
            }
            extent = {
                "bbox": corner + sides,
                "area": sides[0] * sides[1],
                "iscrowd": 0,
                "score": round(face.confidence, 4),
            }
            self._notes.append(json.dumps({**note, **shape, **extent}))

    def close(self) -> None:
        names = [str(index) for index in range(self._count)]
        category = json.dumps({"id": 1, "name": "face", "keypoints": names, "skeleton": []})
        groups = {"categories": [category], "images": self._images, "annotations": self._notes}
        lists = (f'"{name}": [\n' + ",\n".join(items) + "]" for name, items in groups.items())
        write_atomically(self._path, ("{" + ",\n".join(lists) + "}\n").encode())
