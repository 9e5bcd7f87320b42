"""The aligned faces that the embedder trains on. The model itself finds their points."""

import zlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from rich.progress import track

from pd2t_ros.errors import InputError
from pd2t_ros.formats.overlay import in_colour
from pd2t_ros.maths.alignment import INTEL, aligned, similarity_onto
from pd2t_ros.maths.boxes import transform
from pd2t_ros.models.folder import Model
from pd2t_ros.sources.pictures import read_picture
from pd2t_ros.training.main_face import main_face
from pd2t_ros.training.recipe import FaceSet, find_files

TEACHER_PIXELS, BORDER = 128, 6  # the border leaves room to shift and turn a face
NOBODY = -1
_HELD_OUT_ONE_IN = 12
_LEAST_CONFIDENCE = 0.7


class AlignedFaces(NamedTuple):
    pixels: np.ndarray  # (n, side, side, 3), BGR
    points: np.ndarray  # (n, 5, 2), in those pixels
    sets: np.ndarray  # which of the recipe's sets each came from
    people: np.ndarray  # a number for each person, or NOBODY

    @property
    def held_out(self) -> np.ndarray:
        return np.asarray((self.people != NOBODY) & (self.people % _HELD_OUT_ONE_IN == 0))


def load_faces(sets: list[FaceSet], root: Path, model: Model, work: Path) -> AlignedFaces:
    """Align every picture once, and keep the result in `work`."""
    files = [work / f"aligned_{name}.npy" for name in AlignedFaces._fields]
    if not files[-1].exists():
        rows = [
            (*face, index, _person(path, each))
            for index, each in enumerate(sets)
            for path in track(find_files(root, each.pictures), "Aligning faces")
            if (face := align_picture(path, model)) is not None
        ]
        if not rows:
            raise InputError("embedder.faces: no face was found in any of these pictures")
        for file, column in zip(files, zip(*rows, strict=True), strict=True):
            np.save(file, np.array(column))
    return AlignedFaces(*(np.load(file, mmap_mode="r") for file in files))


def align_picture(path: Path, model: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """The crop and five points of a picture's main face; None if it has none, or is damaged."""
    try:
        image = in_colour(read_picture(path))
    except InputError:
        return None
    fit, confidence = main_face(image, model)
    if confidence <= _LEAST_CONFIDENCE:
        return None
    five = model.markup.five_of(fit.points)
    while np.ptp(five[:, 1]) > 0.6 * TEACHER_PIXELS:  # a larger face would alias
        image, five = cv2.pyrDown(image), five / 2
    targets = INTEL * TEACHER_PIXELS + BORDER
    return aligned(image, five, targets, TEACHER_PIXELS + 2 * BORDER), transform(
        similarity_onto(five, targets), five
    )


def _person(path: Path, among: FaceSet) -> int:
    if not among.person_folder:
        return NOBODY
    return zlib.crc32(path.parents[among.person_folder - 1].name.encode())
