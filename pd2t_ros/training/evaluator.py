"""Trains the evaluator on perturbed labels, the localiser's real failures, and backgrounds."""

from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from pd2t_ros.models.fits import Fit, Locator
from pd2t_ros.models.networks import evaluator_input, log_doubt
from pd2t_ros.training.dataset import Dataset
from pd2t_ros.training.loop import fit, tensor
from pd2t_ros.training.networks import EVALUATOR_PIXELS, EvaluatorNet
from pd2t_ros.training.scenes import localiser_fit, miss, perturbed

_SCENES, _REPLAYED, _MEMORY = 16, 56, 30000
# Half way between a good fit (0.04 of the diagonal) and a failure (0.08).
_BORDER, _SOFTNESS = 0.062, 0.006
_LEAST_SHOWN = 0.25


def train_evaluator(data: Dataset, locator: Locator, work: Path) -> EvaluatorNet:
    recipe = data.recipe
    torch.manual_seed(recipe.seed)
    network = EvaluatorNet()
    # Making a case costs far more than learning from it, so recent ones are shown again.
    cases: list[tuple[np.ndarray, float]] = []

    def loss(rng: np.random.Generator) -> Tensor:
        fresh = []
        for _ in range(_SCENES):
            example = data.draw(rng) if rng.random() < 0.75 else None
            view, found, truth = localiser_fit(locator, data, rng, example)
            fits = [found, perturbed(truth, data, rng, rng.uniform(0, 1.1))] if truth else [found]
            for each in fits:
                planes = evaluator_input(view, each, EVALUATOR_PIXELS).astype(np.float16)
                fresh.append((planes, _rightness(each, truth)))
        cases[:] = cases[-_MEMORY:] + fresh
        again = [cases[index] for index in rng.integers(len(cases), size=_REPLAYED)]
        planes, targets = zip(*fresh, *[(p[..., ::-1], t) for p, t in again], strict=True)
        logits = network(tensor(planes))[:, 0]
        return functional.binary_cross_entropy_with_logits(logits, tensor(targets))

    def validate() -> str:
        features, right = _validation_cases(network, data, locator, rounds=2)
        return f"validation accuracy {np.mean((features[:, 0] > 0) == right):.3f}"

    fit(network, loss, validate, recipe.steps.evaluator, recipe.seed, work / "evaluator.pt")
    return network


def calibrate(network: EvaluatorNet, data: Dataset, locator: Locator) -> list[float]:
    """Logistic weights for the logit and the localiser's own doubt, from held-out pictures."""
    features, right = _validation_cases(network, data, locator, 5000 // len(data.validation) + 1)
    regression = LogisticRegression(C=10).fit(features, right)
    return [round(float(weight), 4) for weight in [*regression.coef_[0], *regression.intercept_]]


def _rightness(found: Fit, truth: Fit | None) -> float:
    if truth is None or truth.visibility.mean() < _LEAST_SHOWN:
        return 0.0
    return float(0.5 + 0.5 * np.tanh((_BORDER - miss(found, truth)) / (2 * _SOFTNESS)))


@torch.no_grad()
def _validation_cases(
    network: EvaluatorNet, data: Dataset, locator: Locator, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    rng, features, right = np.random.default_rng(0), [], []
    for example in rounds * [*data.validation, *[None] * (len(data.validation) // 3)]:
        view, found, truth = localiser_fit(locator, data, rng, example)
        logit = network(tensor(evaluator_input(view, found, EVALUATOR_PIXELS)[None])).item()
        features.append((logit, log_doubt(found)))
        right.append(_rightness(found, truth) > 0.5)
    return np.array(features), np.array(right)
