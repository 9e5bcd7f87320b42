"""Collects what the verifier will be shown: the fits of new tracks, on faces and elsewhere."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.progress import track

from pd2t_ros.maths.boxes import Box
from pd2t_ros.maths.views import View
from pd2t_ros.models.arrays import save_arrays
from pd2t_ros.models.fits import Fit
from pd2t_ros.models.folder import Model
from pd2t_ros.models.networks import VERIFIER_MARGIN
from pd2t_ros.stages.detector.windows import covering, levels, same_face, search
from pd2t_ros.training.degrade import degrade
from pd2t_ros.training.loading import read_grey
from pd2t_ros.training.main_face import main_face, settled_fit
from pd2t_ros.training.networks import VERIFIER_PIXELS
from pd2t_ros.training.occlusion import occlude
from pd2t_ros.training.recipe import Recipe, find_backgrounds, find_files
from pd2t_ros.training.scene_boxes import read_scene_boxes

CASE_PIXELS = VERIFIER_PIXELS + 12  # with room to shift and turn
_HELD_OUT_ONE_IN = 8
_LOOKS, _TRIES = 6, 10  # at each picture, and in each look
_HOPELESS = 0.002  # the confidence under which a fit never reaches the verifier
_COVERED, _MOST_HIDDEN = 0.15, 0.68  # shares: of the cases, and of such a case's points
_FILLINGS, _RENDERED = 200, 5000  # pictures
_ON_A_FACE, _CLEAR_OF_FACES = 0.3, 0.7  # boxes


class Cases(NamedTuple):
    pixels: np.ndarray
    shown: np.ndarray  # the picture's left, top, right and bottom; past them, its edges repeat
    is_face: np.ndarray
    confidence: np.ndarray  # the evaluator's
    in_scene: np.ndarray  # or else from a picture of one person
    held_out: np.ndarray


def load_cases(recipe: Recipe, root: Path, model: Model, work: Path) -> Cases:
    """Mine once, and keep the result in `work`."""
    if not (cache := work / "verifier_cases.npz").exists():
        columns = zip(*_mine(recipe, root, model, work), strict=True)
        save_arrays(cache, dict(zip(Cases._fields, map(np.array, columns), strict=True)))
    with np.load(cache) as stored:
        return Cases(*(stored[name] for name in Cases._fields))


def _mine(recipe: Recipe, root: Path, model: Model, work: Path) -> Iterator[tuple[object, ...]]:
    assert recipe.verifier is not None
    rng = np.random.default_rng(recipe.seed)
    scenes = read_scene_boxes(root / recipe.data.scenes) if recipe.data.scenes else {}
    scenes |= {path: [] for path in find_backgrounds(root, recipe.data)}
    fillings = [read_grey(path) for path in list(scenes)[-_FILLINGS:]]

    def crop(grey: np.ndarray, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """False positives are covered as often as faces, or a mask alone would mean a face."""
        box = fit.box.grown(VERIFIER_MARGIN * CASE_PIXELS / VERIFIER_PIXELS)
        pixels, points = View(grey).crop(box, CASE_PIXELS), box.to_crop(fit.points, CASE_PIXELS)
        if rng.random() < _COVERED:
            covered, hidden = occlude(pixels, points, recipe.augmentation, fillings, rng)
            pixels = covered if hidden.mean() < _MOST_HIDDEN else pixels
        corners = np.array([(0, 0), grey.shape[::-1]])
        return pixels, box._replace(roll=0).to_crop(corners, CASE_PIXELS).ravel()

    rendered = sorted(work.glob("heads_*/*.jpg"))[:_RENDERED]
    for path in track(find_files(root, recipe.verifier.faces) + rendered, "Fitting faces"):
        grey = read_grey(path)
        fit, confidence = main_face(grey, model)
        middle = Box(grey.shape[1] / 2, len(grey) / 2, 0.5 * min(grey.shape))
        if confidence > _HOPELESS and fit.box.distance(middle) < 0.5:
            yield *crop(grey, fit), True, confidence, False, False
    for index, (path, faces) in enumerate(track(scenes.items(), "Finding false positives")):
        grey = read_grey(path)
        for look in range(_LOOKS):
            for seen, fit, *case in _look(grey, faces, look, model, rng):
                yield *crop(seen, fit), *case, True, index % _HELD_OUT_ONE_IN == 0


def _look(
    grey: np.ndarray, faces: list[Box], look: int, model: Model, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, Fit, bool, float]]:
    """Each look is at another scale and roll; the later ones are spoilt, or sideways."""
    height, width = grey.shape
    grey = degrade(grey, rng, blur=0.6) if look % 2 else grey
    roll = rng.normal(0, 0.15) + (look > 2) * rng.integers(4) * math.pi / 2
    sizes = rng.uniform(0.75, 1.5) * np.array(levels(width, height, 0.05, model.finder))
    windows = [each for size in sizes for each in covering(width, height, size, roll, model.finder)]
    tried: list[Box] = []
    for _, box in sorted(search(windows, grey, model.finder), reverse=True):
        if len(tried) == _TRIES or any(same_face(box, other) for other in tried):
            continue
        tried.append(box)
        fit, confidence = settled_fit(grey, box, model, rounds=2)
        gaps = np.reshape([face.difference(fit.box) for face in faces], (-1, 3))
        is_face = bool((gaps < (_ON_A_FACE, 0.5, 1.0)).all(1).any())
        if confidence > _HOPELESS and (is_face or (gaps[:, 0] > _CLEAR_OF_FACES).all()):
            yield grey, fit, is_face, confidence
