"""Trains the three networks and writes them as ONNX."""

import warnings
from pathlib import Path
from typing import Any

import torch
from torch import nn

from pd2t_ros.models.manifest import DetectorEntry, EvaluatorEntry, LocaliserEntry
from pd2t_ros.models.networks import NetworkLocator
from pd2t_ros.training import networks
from pd2t_ros.training.dataset import Dataset
from pd2t_ros.training.detector import train_detector
from pd2t_ros.training.evaluator import calibrate, train_evaluator
from pd2t_ros.training.localiser import train_localiser

_DETECTOR_THRESHOLD = 0.35


def train_networks(data: Dataset, folder: Path, work: Path) -> dict[str, Any]:
    """Return the manifest's entries."""
    localiser = LocaliserEntry(
        "localiser.onnx", networks.LOCALISER_PIXELS, margin=networks.LOCALISER_MARGIN
    )
    export(train_localiser(data, work), folder / localiser.file, 1, localiser.size)

    detector = DetectorEntry(
        "detector.onnx", networks.DETECTOR_PIXELS, output="grid", threshold=_DETECTOR_THRESHOLD
    )
    export(train_detector(data, work), folder / detector.file, 1, detector.size, any_size=True)

    locator = NetworkLocator(folder, localiser, "cpu", data.recipe.markup, data.upright)
    network = train_evaluator(data, locator, work)
    evaluator = EvaluatorEntry(
        "evaluator.onnx", networks.EVALUATOR_PIXELS, calibrate(network, data, locator)
    )
    export(network, folder / evaluator.file, 2, evaluator.size)
    return {"detector": detector, "localiser": localiser, "evaluator": evaluator}


def export(
    network: nn.Module, path: Path, channels: int, size: int, any_size: bool = False
) -> None:
    axes = {0: "batch", 2: "height", 3: "width"} if any_size else {0: "batch"}
    network = network.cpu().eval().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    with warnings.catch_warnings():
        # The older exporter is deprecated, but only it writes an opset that Humble's runtime reads.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (torch.rand(2, channels, size, size),),
            path,
            input_names=["input"],
            dynamic_axes={"input": axes},
            opset_version=16,
            dynamo=False,
        )
