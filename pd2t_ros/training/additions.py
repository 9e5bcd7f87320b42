"""Adds the verifier and the embedder to a model. Both learn from faces that the model fits."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pd2t_ros.models.arrays import save_arrays
from pd2t_ros.models.folder import Model
from pd2t_ros.models.manifest import Calibration, EmbedderEntry, Manifest, VerifierEntry
from pd2t_ros.models.runtime import Session
from pd2t_ros.training.embedding import distil
from pd2t_ros.training.embedding.faces import load_faces
from pd2t_ros.training.embedding.network import PIXELS
from pd2t_ros.training.export import export
from pd2t_ros.training.networks import VERIFIER_PIXELS
from pd2t_ros.training.recipe import EmbedderRecipe, Recipe
from pd2t_ros.training.verification import train as verification
from pd2t_ros.training.verification.mining import load_cases

VERIFIER = VerifierEntry("verifier.onnx", VERIFIER_PIXELS)
_COHORT, _RANGE_EXAMPLES = 2000, 400  # faces; the latter set the ranges of the 8-bit layers


def add_networks(recipe: Recipe, root: Path, model: Model, work: Path) -> Manifest:
    """Write them into the model's folder, and return its new manifest."""
    manifest = model.manifest
    if recipe.verifier:
        cases = load_cases(recipe, root, model, work)
        network = verification.train_verifier(cases, recipe.verifier.steps, recipe.seed, work)
        examples = verification.plain_crops(
            cases.pixels[_spread(len(cases.pixels), _RANGE_EXAMPLES)]
        )
        export(network, model.folder / VERIFIER.file, examples)
        manifest = replace(manifest, verifier=VERIFIER)
    if recipe.embedder:
        entry = _add_embedder(recipe.embedder, recipe.seed, root, model, work)
        manifest = replace(manifest, embedder=entry)
    return manifest


def _add_embedder(
    recipe: EmbedderRecipe, seed: int, root: Path, model: Model, work: Path
) -> EmbedderEntry:
    calibration = Calibration(recipe.even, spread=0.025, neighbours=10)
    entry = EmbedderEntry("embedder.onnx", PIXELS, "cohort.npz", calibration)
    faces, path = load_faces(recipe.faces, root, model, work), model.folder / entry.file
    network = distil.train_embedder(recipe, faces, root, seed, work)
    strangers = np.flatnonzero(faces.sets == faces.sets[0])
    crops = distil.plain_crops(faces, strangers[_spread(len(strangers), _COHORT)])
    crops = np.ascontiguousarray(crops.transpose(0, 3, 1, 2), np.float32)
    export(network, path, crops[_spread(len(crops), _RANGE_EXAMPLES)])
    session = Session(path, "embedder.file", "cpu")
    cohort = np.concatenate([session.run(crop[None])[0] for crop in crops])
    cohort /= np.linalg.norm(cohort, axis=1, keepdims=True)
    save_arrays(model.folder / entry.cohort, {"embeddings": cohort.astype(np.float16)})
    return entry


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).astype(int)
