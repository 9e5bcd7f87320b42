"""Trains the verifier on mined cases, the hard ones most."""

from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View
from pd2t_ros.training.batches import Batches, tensor
from pd2t_ros.training.degrade import degrade
from pd2t_ros.training.loop import fit
from pd2t_ros.training.networks import VERIFIER_PIXELS, VerifierNet
from pd2t_ros.training.verification.mining import CASE_PIXELS, Cases

_BATCH = 128
_MIDDLE = (CASE_PIXELS - 1) / 2
_NEW_SURROUNDINGS = 0.35  # the share of crops that keep only a head's worth of their middle
_BORDERED, _TONES = 0.15, (0, 0, 128, 255)  # others get a plain border, as in a video call


def train_verifier(cases: Cases, steps: int, seed: int, work: Path) -> VerifierNet:
    torch.manual_seed(seed)
    network = VerifierNet()
    hardness = np.where(cases.is_face, 1 - cases.confidence, cases.confidence) ** 0.3
    in_scene = 1 + cases.in_scene
    odds = np.cumsum(
        [
            ~cases.held_out * (cases.is_face == kind) * (0.15 + hardness) * in_scene
            for kind in (0, 1)
        ],
        1,
    )
    others = np.flatnonzero(~cases.is_face & ~cases.held_out)

    def draw(rng: np.random.Generator, done: float) -> list[tuple[np.ndarray, float]]:
        chosen = np.concatenate(
            [row.searchsorted(row[-1] * rng.random(_BATCH // 2)) for row in odds]
        )
        pixels, behind = cases.pixels[chosen], cases.pixels[rng.choice(others, _BATCH)]
        # Many face pictures are cut close. So are as many others, or a cut would mean a face.
        for index, shown in enumerate(cases.shown[chosen[_BATCH // 2 :]]):
            pixels[index] = _cut(pixels[index], shown, mode="edge")
        crops = [_varied(*pair, rng) for pair in zip(pixels, behind, strict=True)]
        # A few labels are wrong: scenes have faces that nobody boxed.
        return list(zip(crops, 0.005 + 0.99 * cases.is_face[chosen], strict=True))

    def loss(rng: np.random.Generator, done: float) -> Tensor:
        crops, targets = feed.next(rng, done)
        return functional.binary_cross_entropy_with_logits(network(crops[:, None])[:, 0], targets)

    def validate() -> str:
        logits = network(tensor(plain_crops(cases.pixels[cases.held_out])))[:, 0].cpu().numpy()
        return f"held-out accuracy {np.mean((logits > 0) == cases.is_face[cases.held_out]):.3f}"

    with closing(Batches(draw)) as feed:
        fit(network, loss, validate, steps, seed, work / "verifier.pt")
    return network


def plain_crops(pixels: np.ndarray) -> np.ndarray:
    border = (CASE_PIXELS - VERIFIER_PIXELS) // 2
    return pixels[:, None, border:-border, border:-border]


def _varied(pixels: np.ndarray, behind: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < _NEW_SURROUNDINGS:
        head: np.ndarray = np.zeros(pixels.shape, np.float32)
        axes = CASE_PIXELS * rng.uniform((0.55, 0.62), (0.8, 0.9))
        cv2.ellipse(head, ((_MIDDLE + rng.normal(0, 2, 2)).tolist(), axes.tolist(), 0), 1, -1)
        head = cv2.blur(head, (5, 5))
        pixels = cv2.blendLinear(pixels, np.ascontiguousarray(behind.T), head, 1 - head)
    elif rng.random() < _BORDERED:
        shown = CASE_PIXELS * rng.uniform((0, 0, 2 / 3, 2 / 3), (1 / 3, 1 / 3, 1, 1))
        pixels = _cut(pixels, shown, constant_values=rng.choice(_TONES))
    x, y, growth, roll = rng.normal(0, (2, 2, 0.08, 0.15))
    box = Box(_MIDDLE + x, _MIDDLE + y, VERIFIER_PIXELS * np.exp(growth), roll)
    crop = View(pixels).crop(box, VERIFIER_PIXELS)
    crop = cv2.flip(crop, 1) if rng.random() < 0.5 else crop
    return degrade(crop, rng, blur=0.45) if rng.random() < 0.7 else crop


def _cut(pixels: np.ndarray, shown: np.ndarray, **padding: Any) -> np.ndarray:
    left, top = shown[:2].clip(0, _MIDDLE - 1).astype(int)
    right, bottom = shown[2:].clip(_MIDDLE + 1, CASE_PIXELS).astype(int)
    widths = (top, CASE_PIXELS - bottom), (left, CASE_PIXELS - right)
    return np.asarray(np.pad(pixels[top:bottom, left:right], widths, **padding))
