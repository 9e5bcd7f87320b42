"""Labels unlabelled faces with MediaPipe's Face Landmarker, taught the markup by labelled ones."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from pd2t_ros.errors import InputError
from pd2t_ros.formats.overlay import in_colour
from pd2t_ros.maths.boxes import diagonal
from pd2t_ros.sources.pictures import read_picture

_RIDGE = 2e-3
# A face is kept when its label and its mirror image's agree to this share of its diagonal.
_AGREEMENT = 0.022


def label_faces(
    task: Path,
    known: Sequence[tuple[Path, np.ndarray]],
    unknown: Sequence[Path],
    mirror: Sequence[int],
) -> dict[Path, np.ndarray]:
    """Return points for those `unknown` pictures on which the teacher is consistent."""
    find_meshes = _mesh_finder(task)
    meshes, shapes = [], []
    for path, points in track(known, "Teaching the teacher the markup"):
        if (pair := find_meshes(path)) is not None:
            meshes += pair
            shapes += [points, points[list(mirror)] * (-1, 1)]
    to_markup = _fit_map(meshes, shapes)

    labels = {}
    for path in track(unknown, "Labelling faces"):
        if (pair := find_meshes(path)) is not None:
            plain, mirrored = to_markup @ pair[0], (to_markup @ pair[1])[list(mirror)] * (-1, 1)
            if np.linalg.norm(plain - mirrored, axis=1).mean() < _AGREEMENT * diagonal(plain):
                labels[path] = (plain + mirrored) / 2
    return labels


def _fit_map(meshes: Sequence[np.ndarray], shapes: Sequence[np.ndarray]) -> np.ndarray:
    """Each point of the markup as a weighted mean of the mesh's, by ridge regression."""
    inputs, targets = [], []
    for mesh, shape in zip(meshes, shapes, strict=True):
        centre, size = mesh.mean(0), diagonal(shape)
        if np.linalg.norm(centre - shape.mean(0)) < 0.1 * size:  # else it is someone else's mesh
            inputs.append((mesh - centre).T / size)
            targets.append((shape - centre).T / size)
    x, y = np.concatenate(inputs), np.concatenate(targets)
    weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y).T
    return np.asarray(weights + (1 - weights.sum(1, keepdims=True)) / x.shape[1])


def _mesh_finder(task: Path) -> Callable[[Path], list[np.ndarray] | None]:
    """Return a call that gives the central face's mesh, and its mesh in the mirror x = 0."""
    try:
        import mediapipe as mp
    except ImportError as error:
        raise InputError(
            "the config names a teacher, which needs: pip install mediapipe"
        ) from error

    vision = mp.tasks.vision
    options = vision.FaceLandmarkerOptions(
        mp.tasks.BaseOptions(str(task)),
        min_face_detection_confidence=0.3,
        min_face_presence_confidence=0.5,
    )
    landmarker = vision.FaceLandmarker.create_from_options(options)

    def find(rgb: np.ndarray) -> np.ndarray | None:
        size = np.array(rgb.shape[1::-1])
        for face in landmarker.detect(mp.Image(mp.ImageFormat.SRGB, rgb)).face_landmarks:
            mesh = np.array([(point.x, point.y) for point in face])
            if np.abs(mesh.mean(0) - 0.5).max() < 0.2:
                return np.asarray(mesh * size - 0.5)
        return None

    def find_pair(path: Path) -> list[np.ndarray] | None:
        rgb = cv2.cvtColor(in_colour(read_picture(path)), cv2.COLOR_BGR2RGB)
        if (plain := find(rgb)) is None or (mirrored := find(cv2.flip(rgb, 1))) is None:
            return None
        return [plain, mirrored - (rgb.shape[1] - 1, 0)]

    return find_pair
