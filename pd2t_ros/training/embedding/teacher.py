"""The teacher: Intel's re-identification network, with two of its feature maps as hints."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from pd2t_ros.models.openvino_runtime import compile_network, read_network
from pd2t_ros.training.embedding.faces import NOBODY, TEACHER_PIXELS, AlignedFaces
from pd2t_ros.training.embedding.network import DIMENSIONS
from pd2t_ros.training.loop import quick_type

_HINT_SIDES = 16, 8
_CALIBRATION_FACES = 6000


class Labels(NamedTuple):
    embeddings: np.ndarray
    fine: np.ndarray  # (n, 16, 16, channels)
    coarse: np.ndarray  # (n, 8, 8, channels)


class Teacher:
    """Its outputs are centred and scaled on the training faces, so that no one trait dominates."""

    def __init__(self, path: Path, faces: AlignedFaces) -> None:
        model = read_network(path)
        sums = [each for each in model.get_ordered_ops() if each.get_type_name() == "Add"]
        last = {each.get_output_shape(0)[-1]: each for each in sums if _joins_branches(each)}
        model.add_outputs([last[side].output(0) for side in _HINT_SIDES])
        precision = "bf16" if quick_type() == torch.bfloat16 else "f32"
        self._network = compile_network(model, precision)

        count = len(faces.pixels)
        chosen = np.unique(np.linspace(0, count - 1, _CALIBRATION_FACES).astype(int))
        embeddings = np.array([self._run(_middle(faces.pixels[index]))[0] for index in chosen])
        self._mean = embeddings.mean(0)
        variances, axes = np.linalg.eigh(np.cov(embeddings.T) + 1e-6 * np.eye(len(self._mean)))
        self._whiten = (axes * variances**-0.25)[:, -DIMENSIONS:]  # half way to white
        maps = [self._run(_middle(faces.pixels[index]))[1:] for index in chosen[::20]]
        self._usual = [
            (np.mean(each, 0), np.std(each, 0).mean((0, 1)) + 1e-6)
            for each in zip(*maps, strict=True)
        ]

    def label(self, crop: np.ndarray) -> Labels:
        embedding, *maps = self._run(crop)
        white = (embedding - self._mean) @ self._whiten
        hints = ((each - mean) / std for each, (mean, std) in zip(maps, self._usual, strict=True))
        return Labels(white / np.linalg.norm(white), *hints)

    def people(self, faces: AlignedFaces) -> dict[int, np.ndarray]:
        """The mean embedding of each person, from up to 14 of their pictures."""
        means = {}
        for person in np.unique(faces.people[faces.people != NOBODY]):
            own = np.flatnonzero(faces.people == person)[:14]
            total = sum(self.label(_middle(faces.pixels[index])).embeddings for index in own)
            means[int(person)] = total / np.linalg.norm(total)
        return means

    def _run(self, crop: np.ndarray) -> list[np.ndarray]:
        outputs = self._network(crop.transpose(2, 0, 1)[None].astype(np.float32))
        embedding, *maps = (each[0] for each in outputs.values())
        return [
            embedding.ravel() / np.linalg.norm(embedding),
            *(m.transpose(1, 2, 0) for m in maps),
        ]


def _joins_branches(node: Any) -> bool:
    """The sum that ends a residual block, and not one that adds a bias."""
    return len({tuple(each.get_shape()) for each in node.inputs()}) == 1


def _middle(pixels: np.ndarray) -> np.ndarray:
    border = (len(pixels) - TEACHER_PIXELS) // 2
    return pixels[border:-border, border:-border]
