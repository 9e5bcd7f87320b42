"""Trains the student to give the teacher's embedding, from a worse picture than the teacher saw."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pd2t_ros.training.embedding.augment import blended, jittered, worsened
from pd2t_ros.training.embedding.faces import BORDER, NOBODY, TEACHER_PIXELS, AlignedFaces
from pd2t_ros.training.embedding.network import CUT, DIMENSIONS, PIXELS, EmbedderNet
from pd2t_ros.training.embedding.teacher import Teacher
from pd2t_ros.training.loop import device, fit, tensor
from pd2t_ros.training.recipe import EmbedderRecipe

_BATCH = 128
# The teacher costs as much as a training step, so each of its labels is used about five times.
_NEW_A_STEP, _BUFFER = 26, 6000
_BLENDED = 0.35  # the share of faces that are made from two


class _ReplayBuffer:
    """The latest faces that the teacher has labelled."""

    def __init__(self, teacher: Teacher, faces: AlignedFaces, shares: list[float]) -> None:
        self._teacher, self._faces, self._people = teacher, faces, teacher.people(faces)
        usable = ~faces.held_out
        odds = usable * np.take(shares, faces.sets) / np.bincount(faces.sets, usable)[faces.sets]
        self._cumulative = np.cumsum(odds) / odds.sum()
        # The nose's place between the eyes orders faces by yaw; only like poses blend well.
        self._yaws = faces.points[:, 2, 0] - faces.points[:, :2, 0].mean(1)
        self._rows: list[tuple[np.ndarray, np.ndarray, Tensor, Tensor, Tensor]] = []
        self._capacity = min(_BUFFER, len(faces.pixels))

    def batch(self, rng: np.random.Generator) -> list[Tensor]:
        """The student's crops, then the embeddings and the two hints that it should give."""
        count = _NEW_A_STEP if self._rows else self._capacity // 3 + 1
        self._rows = (self._rows + [self._labelled(rng) for _ in range(count)])[-self._capacity :]
        rows = [self._rows[index] for index in rng.integers(len(self._rows), size=_BATCH)]
        crops = np.array([worsened(crop, points, rng) for crop, points, *_ in rows])
        targets = [torch.stack(each).to(device()) for each in list(zip(*rows, strict=True))[2:]]
        return [as_input(crops), *targets]

    def _labelled(
        self, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, Tensor, Tensor, Tensor]:
        index, *others = np.searchsorted(self._cumulative, rng.random(9))
        faces, person = self._faces, int(self._faces.people[index])
        crop, points = jittered(
            faces.pixels[index], faces.points[index], rng, 0.03 * (person == NOBODY)
        )
        if rng.random() < _BLENDED:
            yaw = points[2, 0] - points[:2, 0].mean()
            other, person = others[np.abs(self._yaws[others] - yaw).argmin()], NOBODY
            crop = blended(crop, points, faces.pixels[other], faces.points[other], rng)
        embedding, *hints = self._teacher.label(crop)
        if (
            person != NOBODY
        ):  # the teacher is weak on profiles, and the person's other pictures help
            embedding = embedding + self._people[person]
            embedding /= np.linalg.norm(embedding)
        fine, coarse = (torch.tensor(each[round(CUT * len(each)) :]).bfloat16() for each in hints)
        zoom = PIXELS / TEACHER_PIXELS
        return _reduced(crop), points * zoom, torch.tensor(embedding).float(), fine, coarse


def train_embedder(
    recipe: EmbedderRecipe, faces: AlignedFaces, root: Path, seed: int, work: Path
) -> EmbedderNet:
    torch.manual_seed(seed)
    network, teacher = EmbedderNet(), Teacher(root / recipe.teacher, faces)
    buffer = _ReplayBuffer(teacher, faces, [each.share for each in recipe.faces])
    held = np.flatnonzero(faces.held_out)[::2][:600]
    crops = plain_crops(faces, held)

    def loss(rng: np.random.Generator, done: float) -> Tensor:
        inputs, embeddings, fine_hints, coarse_hints = buffer.batch(rng)
        given, fine, middle = network.stages(inputs)
        hints = functional.mse_loss(
            network.fine_head(fine).movedim(1, -1), fine_hints.float()
        ) + 2 * functional.mse_loss(
            network.middle_head(middle).movedim(1, -1), coarse_hints.float()
        )
        return DIMENSIONS * functional.mse_loss(given, embeddings) + 0.6 * (1.05 - done) * hints

    def validate() -> str:
        if not len(held):
            return "nobody is held out"
        embeddings = functional.normalize(network(as_input(crops))).cpu().numpy()
        scores, same = embeddings @ embeddings.T, faces.people[held, None] == faces.people[held]
        known = scores[same & ~np.eye(len(held), dtype=bool)] > np.quantile(scores[~same], 0.999)
        return f"{known.mean():.1%} of held-out pairs known, at 0.1% false matches"

    fit(network, loss, validate, recipe.steps, seed, work / "embedder.pt")
    return network


def plain_crops(faces: AlignedFaces, indices: np.ndarray) -> np.ndarray:
    crops = [_reduced(faces.pixels[index, BORDER:-BORDER, BORDER:-BORDER]) for index in indices]
    return np.reshape(crops, (-1, PIXELS, PIXELS, 3))


def as_input(crops: np.ndarray) -> Tensor:
    return tensor(crops).movedim(-1, 1)


def _reduced(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop, (PIXELS, PIXELS))
