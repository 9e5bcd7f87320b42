"""The pictures that a recipe names, in memory, with a validation split."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.io.pts import read_pts
from pd2t_ros.maths.procrustes import mean_shape
from pd2t_ros.training.recipe import Recipe
from pd2t_ros.training.teacher import label_faces

_HELD_OUT_ONE_IN = 12
_SHARES = {"labelled": 0.46, "taught": 0.48, "profiles": 0.06}


class Example(NamedTuple):
    image: np.ndarray  # BGR
    points: np.ndarray
    weights: np.ndarray  # how far each point's label is believed; 0 where it is absent
    visible: np.ndarray  # 1, 0, or NaN where nobody knows

    def mirrored(self, order: np.ndarray) -> "Example":
        points = self.points[order] * (-1, 1) + (self.image.shape[1] - 1, 0)
        return Example(cv2.flip(self.image, 1), points, self.weights[order], self.visible[order])


@dataclass(frozen=True)
class Dataset:
    recipe: Recipe
    root: Path
    groups: dict[str, list[Example]]
    validation: list[Example]
    backgrounds: list[np.ndarray]  # grey
    upright: np.ndarray  # the mean shape

    def draw(self, rng: np.random.Generator) -> Example:
        """A training example, mirrored half the time if the markup says how."""
        names = [name for name, group in self.groups.items() if group]
        shares = np.cumsum([_SHARES[name] for name in names])
        group = self.groups[names[np.searchsorted(shares, rng.uniform(0, shares[-1]))]]
        example, markup = group[rng.integers(len(group))], self.recipe.markup
        if markup.mirror and rng.random() < 0.5:
            return example.mirrored(markup.mirror_order())
        return example


def load_dataset(recipe: Recipe, root: Path, work: Path) -> Dataset:
    paths = find_files(root, recipe.data.labelled)
    labelled = {path: _labelled(path, recipe.markup.points) for path in paths}
    validation = [labelled.pop(path) for path in paths if _held_out(path)]
    if not validation or not labelled:
        raise InputError(f"{len(paths)} labelled pictures are too few to train and validate on")
    complete = {path: e.points for path, e in labelled.items() if e.weights.all()}
    if not complete:
        raise InputError("no labelled picture has all of its points; at least one must")
    shapes = np.array(list(complete.values()))
    if recipe.markup.mirror:
        shapes = np.concatenate([shapes, shapes[:, recipe.markup.mirror_order()] * (-1, 1)])
    upright = mean_shape(shapes)

    def filled(examples: Iterable[Example]) -> list[Example]:
        return [_fill_absent(example, upright) for example in examples]

    groups = {
        "labelled": filled(labelled.values()),
        "taught": _taught(recipe, root, work / "taught.npz", complete),
        "profiles": [_profile(path, recipe) for path in find_files(root, recipe.data.profiles)],
    }
    unwanted = set(find_files(root, recipe.data.not_backgrounds))
    backgrounds = [p for p in find_files(root, recipe.data.backgrounds) if p not in unwanted]
    greys = [read_picture(path, cv2.IMREAD_GRAYSCALE) for path in backgrounds]
    return Dataset(recipe, root, groups, filled(validation), greys, upright)


def find_files(root: Path, patterns: list[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        if not (matches := sorted(root.glob(pattern))):
            raise InputError(f"no file in {root} matches {pattern}; check --data and the config")
        found += matches
    return found


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise InputError(f"{path} is not a picture that can be read")
    return image


def _held_out(path: Path) -> bool:
    return zlib.crc32(path.stem.encode()) % _HELD_OUT_ONE_IN == 0


def _labelled(path: Path, count: int) -> Example:
    points = read_pts(path.with_suffix(".pts"))
    if len(points) != count:
        raise InputError(f"{path.with_suffix('.pts')} has {len(points)} points, not {count}")
    present = np.isfinite(points).all(1).astype(float)
    return Example(read_picture(path), points, present, present)


def _fill_absent(example: Example, upright: np.ndarray) -> Example:
    """Absent points get the mean shape's places, so that every example has a box."""
    present = example.weights > 0
    design = np.c_[upright, np.ones(len(upright))]
    guess = design @ np.linalg.lstsq(design[present], example.points[present], rcond=None)[0]
    return example._replace(points=np.where(present[:, None], example.points, guess))


def _taught(
    recipe: Recipe, root: Path, cache: Path, known: dict[Path, np.ndarray]
) -> list[Example]:
    if not recipe.data.unlabelled:
        return []
    if recipe.data.teacher is None:
        raise InputError("data.unlabelled needs data.teacher to label them")
    if not cache.exists():
        unknown = find_files(root, recipe.data.unlabelled)
        order = recipe.markup.mirror_order().tolist()
        labels = label_faces(root / recipe.data.teacher, list(known.items()), unknown, order)
        files = [str(path.relative_to(root)) for path in labels]
        np.savez(cache, files=files, points=np.array(list(labels.values())))
    stored, ones = np.load(cache), np.ones(recipe.markup.points)
    return [
        Example(read_picture(root / str(file)), points, ones, ones * np.nan)
        for file, points in zip(stored["files"], stored["points"], strict=True)
    ]


def _profile(path: Path, recipe: Recipe) -> Example:
    """A profile labelled in another markup, turned to look right and carried into ours."""
    image, theirs = read_picture(path), read_pts(path.with_suffix(".pts"))
    if theirs[0, 0] > theirs[:, 0].mean():
        image, theirs = cv2.flip(image, 1), theirs * (-1, 1) + (image.shape[1] - 1, 0)
    rules = [r if isinstance(r, list) else [r, r, 0] for r in recipe.data.profile_points]
    points = np.array([(1 - t) * theirs[a] + t * theirs[b] for a, b, t in rules])
    visible = np.ones(len(points))
    visible[recipe.data.profile_hidden] = 0
    return Example(image, points, 0.3 + 0.4 * visible, visible)
