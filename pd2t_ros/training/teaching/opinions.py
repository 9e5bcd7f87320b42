"""Asks every teacher about a picture and about its mirror image."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from rich.progress import track

from pd2t_ros.maths.boxes import Box, box_around
from pd2t_ros.maths.views import View
from pd2t_ros.models.arrays import save_arrays
from pd2t_ros.models.blendshapes import MIRROR_ORDER
from pd2t_ros.models.folder import Model
from pd2t_ros.training.example import Example, read_if_whole
from pd2t_ros.training.main_face import settled_fit
from pd2t_ros.training.recipe import Recipe, chosen_points
from pd2t_ros.training.teaching.gaze import GazeTeacher
from pd2t_ros.training.teaching.landmarker import IRISES, VERTICES, Landmarker, Mesh
from pd2t_ros.training.teaching.mesh_map import fit_mesh_map
from pd2t_ros.training.teaching.yunet import YuNet

_LARGE, _SMALL = 0.75, 0.45  # guesses at a face's share of its picture


class Opinions(NamedTuple):
    """The first axis of most is the picture, then its mirror image turned back. NaN is no word."""

    presence: np.ndarray
    points: np.ndarray
    irises: np.ndarray
    blendshapes: np.ndarray
    gaze: np.ndarray
    five_points: np.ndarray  # YuNet's
    second_points: np.ndarray  # those of a model of ours
    second_visibility: np.ndarray
    size: np.ndarray  # the picture's width and height
    sharpness: np.ndarray


def load_opinions(
    recipe: Recipe,
    root: Path,
    work: Path,
    labelled: list[tuple[Path, Example]],
    held_out: set[Path],
    unlabelled: list[Path],
) -> dict[Path, Opinions]:
    """Ask once, and keep the answers in `work`. Damaged pictures are left out."""
    if not (cache := work / "opinions.npz").exists():
        known = [
            (each.image, each.points)
            for path, each in labelled
            if path not in held_out and each.weights.all()
        ]
        teachers = Teachers(recipe, root, known)
        answers = {path: teachers.ask(each.image, each.points) for path, each in labelled}
        for path in track(unlabelled, "Labelling faces"):
            if (image := read_if_whole(path)) is not None:
                answers[path] = teachers.ask(image)
        columns = (np.array(column, np.float32) for column in zip(*answers.values(), strict=True))
        files = [str(path.relative_to(root)) for path in answers]
        save_arrays(cache, {"files": files, **dict(zip(Opinions._fields, columns, strict=True))})
    with np.load(cache) as stored:
        rows = zip(stored["files"], *(stored[name] for name in Opinions._fields), strict=True)
        return {root / str(file): Opinions(*row) for file, *row in rows}


class Teachers:
    def __init__(
        self, recipe: Recipe, root: Path, known: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> None:
        """From the `known` pictures and points, Face Landmarker learns the markup, if it must."""
        data, self._order = recipe.data, recipe.markup.mirror_order()
        assert data.teacher is not None
        self._landmarker = Landmarker(root / data.teacher)
        self._yunet = YuNet(root / data.box_teacher) if data.box_teacher else None
        self._gaze = GazeTeacher(root / data.gaze_teacher) if data.gaze_teacher else None
        self._second = Model(data.second_teacher) if data.second_teacher else None
        rules, self._lips = data.teacher_points, recipe.mouth_points()
        self._to_markup = chosen_points(rules, np.eye(VERTICES)) if rules else self._map(known)
        self._sliding = recipe.heads.outline if rules and recipe.heads else []

    def _map(self, known: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        meshes, shapes = [], []
        for image, points in track(known, "Teaching the teacher the markup"):
            for each, shape in ((image, points), (cv2.flip(image, 1), self._back(points, image))):
                meshes.append(self._mesh(each, _box_of_label(shape)).vertices)
                shapes.append(shape)
        return fit_mesh_map(meshes, shapes, self._lips)

    def ask(self, image: np.ndarray, label: np.ndarray | None = None) -> Opinions:
        """About the face that has this label, or else the one in the middle."""
        height, width = image.shape[:2]
        found = self._yunet.central(image) if self._yunet and label is None else None
        box = found.box if found else Box(width / 2, height / 2, _LARGE * min(width, height))
        plain = self._mesh(image, box if label is None else _box_of_label(label))
        mirror, near = cv2.flip(image, 1), plain.box
        other = self._landmarker.mesh(
            mirror, Box(width - 1 - near.x, near.y, near.size, -near.roll)
        )
        points, irises, blendshapes, gaze = self._read(image, plain)
        points_2, irises_2, blendshapes_2, gaze_2 = self._read(mirror, other)
        start = points if plain.presence > 0.5 else None
        second_points, second_visibility = self._second_opinion(image, start, box)
        return Opinions(
            np.array([plain.presence, other.presence]),
            np.array([points, self._back(points_2, image)]),
            np.array([irises, irises_2[::-1] * (-1, 1) + (width - 1, 0)]),
            np.array([blendshapes, blendshapes_2[MIRROR_ORDER]]),
            np.array([gaze, gaze_2 * (-1, 1)]),
            found.five_points if found else np.full((5, 2), np.nan),
            second_points,
            second_visibility,
            np.array([width, height]),
            np.array(sharpness(image, irises)),
        )

    def _mesh(self, image: np.ndarray, box: Box) -> Mesh:
        """It is exact only from a box that fits the face."""
        mesh = self._landmarker.mesh(image, box)
        if mesh.presence < 0.5 and box.size > _SMALL * min(image.shape[:2]):
            smaller = self._landmarker.mesh(image, box._replace(size=_SMALL * min(image.shape[:2])))
            mesh = max(mesh, smaller, key=lambda each: each.presence)
        return self._landmarker.mesh(image, mesh.box)

    def _read(self, image: np.ndarray, mesh: Mesh) -> list[np.ndarray]:
        eyes = mesh.vertices[[33, 362]] / 2 + mesh.vertices[[133, 263]] / 2
        return [
            self._points(mesh),
            mesh.vertices[IRISES],
            self._landmarker.blendshapes(mesh),
            self._gaze(image, mesh.box, eyes) if self._gaze else np.full(2, np.nan),
        ]

    def _points(self, mesh: Mesh) -> np.ndarray:
        points: np.ndarray = self._to_markup @ mesh.vertices
        if self._sliding:
            points[self._sliding] = mesh.on_silhouette(points[self._sliding])
        return points

    def _second_opinion(
        self, image: np.ndarray, points: np.ndarray | None, box: Box
    ) -> list[np.ndarray]:
        count = len(self._order)
        if not (model := self._second):
            return [np.full(shape, np.nan) for shape in ((2, count, 2), count)]
        start = box.grown(0.8) if points is None else box_around(points, model.mean_shape)
        fit = settled_fit(image, start, model, rounds=3 if points is None else 1)[0]
        mirror = Box(image.shape[1] - 1 - fit.box.x, fit.box.y, fit.box.size, -fit.box.roll)
        other = settled_fit(cv2.flip(image, 1), mirror, model, rounds=1)[0]
        pair = np.array([fit.points, self._back(other.points, image)])
        return [pair, (fit.visibility + other.visibility[self._order]) / 2]

    def _back(self, points: np.ndarray, image: np.ndarray) -> np.ndarray:
        return np.asarray(points[self._order] * (-1, 1) + (image.shape[1] - 1, 0))


def sharpness(image: np.ndarray, irises: np.ndarray) -> float:
    """How much fine detail there is round the eyes, against coarse detail."""
    x, y = irises.mean(0)
    box = Box(x, y, 2 * float(np.linalg.norm(irises[0] - irises[1])) + 8)
    fine = cv2.cvtColor(View(image).crop(box, 96), cv2.COLOR_BGR2GRAY).astype(np.float32)
    coarse = cv2.pyrDown(cv2.pyrDown(fine))
    return float(cv2.Laplacian(fine, -1).std() / (cv2.Laplacian(coarse, -1).std() + 2))


def _box_of_label(points: np.ndarray) -> Box:
    low, high = points.min(0), points.max(0)
    x, y = (low + high) / 2
    return Box(x, y - 0.07 * (high - low).max(), 1.15 * (high - low).max())
