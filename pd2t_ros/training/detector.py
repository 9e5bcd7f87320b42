"""Trains the detector on small tiles: pasted examples, scenes with boxes, and backgrounds."""

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pd2t_ros.maths.boxes import Box, box_around, transform
from pd2t_ros.maths.views import View
from pd2t_ros.models.manifest import GRID_FACES, GRID_ORIGIN, GRID_STRIDE
from pd2t_ros.training.batches import Batches, stacked, tensor
from pd2t_ros.training.crops import trimmed, with_surroundings
from pd2t_ros.training.dataset import Dataset
from pd2t_ros.training.degrade import degrade, to_grey
from pd2t_ros.training.example import Example
from pd2t_ros.training.loading import read_grey
from pd2t_ros.training.loop import fit
from pd2t_ros.training.networks import DetectorNet
from pd2t_ros.training.scene_boxes import read_scene_boxes

_PIXELS, _BATCH = 64, 96
_AXIS = GRID_ORIGIN + GRID_STRIDE * np.arange(_PIXELS // GRID_STRIDE)
_SMALLEST, _LARGEST = GRID_FACES
_SHARES = {"profiles": 0.08, "hard": 0.22}  # these are the faces that it misses


class _Scene(NamedTuple):
    view: View
    boxes: list[Box]


class _Tile(NamedTuple):
    pixels: np.ndarray
    targets: np.ndarray  # as the network's output, with 0 or 1 for the logit
    weights: np.ndarray  # of each cell's score, and of its box


def train_detector(data: Dataset, work: Path) -> DetectorNet:
    recipe = data.recipe
    data = replace(data, shares=data.shares | _SHARES | recipe.data.shares)
    torch.manual_seed(recipe.seed)
    network = DetectorNet()
    boxes = read_scene_boxes(data.root / recipe.data.scenes) if recipe.data.scenes else {}
    scenes = [_Scene(View(read_grey(path)), faces) for path, faces in boxes.items()]
    backgrounds = [View(picture) for picture in data.backgrounds]

    def tile(rng: np.random.Generator) -> _Tile:
        kind = rng.random()
        if kind < 0.4:
            return _example_tile(data.draw(rng), data, rng)
        if kind < 0.62 and scenes:
            return _scene_tile(scenes[rng.integers(len(scenes))], rng)
        return _tile(_anywhere(backgrounds[rng.integers(len(backgrounds))], rng), [], rng)

    def draw(rng: np.random.Generator, done: float) -> list[_Tile]:
        return [tile(rng) for _ in range(_BATCH)]

    def loss(rng: np.random.Generator, done: float) -> Tensor:
        return _loss(network, feed.next(rng, done))

    def validate() -> str:
        rng = np.random.default_rng(0)
        tiles = [_example_tile(example, data, rng) for example in data.validation]
        return f"validation loss {_loss(network, stacked(tiles)):.3f}"

    with closing(Batches(draw)) as feed:
        fit(network, loss, validate, recipe.steps.detector, recipe.seed, work / "detector.pt")
    return network


def detector_inputs(data: Dataset, rng: np.random.Generator) -> np.ndarray:
    return np.array([_example_tile(data.draw(rng), data, rng).pixels[None] for _ in range(400)])


def _loss(network: DetectorNet, batch: list[Tensor]) -> Tensor:
    pixels, targets, weights = batch
    cells = network(pixels[:, None])
    logits, truth = cells[:, 0], targets[:, 0]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    focus = (logits.sigmoid() - truth).abs()  # easy backgrounds would drown the hard ones
    misses = functional.smooth_l1_loss(cells[:, 1:], targets[:, 1:], reduction="none", beta=0.05)
    box_loss = (misses * tensor([1, 1, 3, 1, 2])[:, None, None]).sum(1)
    return (weights[:, 0] * focus * entropy + 0.25 * weights[:, 1] * box_loss).sum() / len(pixels)


def _window(face: Box, rng: np.random.Generator, roll: float) -> Box:
    """A tile's place in a picture, such that `face` shows at a size that the network must find."""
    size = face.size * _PIXELS / math.exp(rng.uniform(*np.log([_SMALLEST / 1.1, _LARGEST * 1.1])))
    x, y = rng.uniform(-0.2, 0.2, 2) * size
    return Box(face.x + x, face.y + y, size, face.roll + roll)


def _in_tile(face: Box, window: Box) -> Box:
    to_tile = cv2.invertAffineTransform(window.to_image(_PIXELS))
    x, y = transform(to_tile, np.array([face[:2]]))[0]
    return Box(x, y, face.size * _PIXELS / window.size, face.roll - window.roll)


def _anywhere(view: View, rng: np.random.Generator) -> np.ndarray:
    height, width = view.pixels.shape
    size = math.exp(rng.uniform(*np.log([_PIXELS / 2, max(_PIXELS, min(height, width))])))
    x, y = rng.uniform(0.1, 0.9, 2) * (width, height)
    pixels = view.crop(Box(x, y, size, rng.normal(0, rng.choice([0.1, 1.5]))), _PIXELS)
    return pixels[:, ::-1] if rng.random() < 0.5 else pixels


def _example_tile(example: Example, data: Dataset, rng: np.random.Generator) -> _Tile:
    face = box_around(example.points, data.mean_shape)
    window = _window(
        face, rng, rng.uniform(-0.9, 0.9) if rng.random() < 0.5 else rng.normal(0, 0.2)
    )
    view = trimmed(to_grey(example.image, rng), rng)
    pixels = view.crop(window, _PIXELS)
    to_tile = cv2.invertAffineTransform(window.to_image(_PIXELS))
    # Only the head is kept, since the rest of its picture may hold faces that have no label.
    corners = transform(
        face.grown(rng.uniform(1.3, 2.2)).to_image(1),
        rng.uniform(-0.1, 0.1, (4, 2)) + [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    )
    head = np.zeros_like(pixels)
    cv2.fillConvexPoly(head, transform(to_tile, corners).round().astype(np.int32), 255)
    if rng.random() < 0.8:  # else the picture's edge repeats, as a frame's does
        inside = np.zeros_like(pixels)
        edges = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * view.pixels.shape[::-1] + (
            view.x,
            view.y,
        )
        head &= cv2.fillConvexPoly(inside, transform(to_tile, edges).round().astype(np.int32), 255)
    pixels = with_surroundings(pixels, head, data.backgrounds, rng)
    if rng.random() < 0.3:
        covered_pixels, covered = data.occlude(pixels, transform(to_tile, example.points), rng)
        pixels = covered_pixels if covered.mean() < 0.68 else pixels
    return _tile(pixels, [_in_tile(face, window)], rng)


def _scene_tile(scene: _Scene, rng: np.random.Generator) -> _Tile:
    face = scene.boxes[rng.integers(len(scene.boxes))]
    if face.size < _SMALLEST * 0.7 or rng.random() < 0.35:  # bodies, hands and clothes
        height, width = scene.view.pixels.shape
        face = Box(rng.uniform(0, width), rng.uniform(0, height), _SMALLEST * rng.uniform(1, 4))
    window = _window(face, rng, rng.normal(0, 0.2))
    near = [box for box in scene.boxes if box.distance(window) < 1]
    tile = _tile(scene.view.crop(window, _PIXELS), [_in_tile(box, window) for box in near], rng)
    tile.weights[1] = 0  # these boxes follow another convention, and have no roll
    tile.weights[0] *= 1 - 0.5 * tile.targets[0]
    return tile


def _tile(pixels: np.ndarray, faces: list[Box], rng: np.random.Generator) -> _Tile:
    targets = np.zeros((6, len(_AXIS), len(_AXIS)), np.float32)
    weights = np.zeros((2, len(_AXIS), len(_AXIS)), np.float32)
    weights[0] = 1
    for face in faces:
        across, down = np.meshgrid(face.x - _AXIS, face.y - _AXIS)
        distance = np.maximum(np.abs(across), np.abs(down)) / GRID_STRIDE
        weights[0, distance < max(1.2, 0.4 * face.size / GRID_STRIDE)] = 0
        if _SMALLEST / 1.15 < face.size < _LARGEST * 1.15:
            near = distance < 1
            targets[1, near], targets[2, near] = (
                across[near] / GRID_STRIDE,
                down[near] / GRID_STRIDE,
            )
            shape = math.log(face.size / _SMALLEST), math.cos(face.roll), math.sin(face.roll)
            targets[3:, near], weights[1, near] = np.array(shape)[:, None], 1
            targets[0, distance < 0.6] = 1
    weights[0] = np.maximum(weights[0], targets[0])
    return _Tile(degrade(np.ascontiguousarray(pixels), rng, blur=0.35), targets, weights)
