"""Embedders: each turns a sample into a vector that lies near those of the same person."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from pd2t_ros.errors import InputError
from pd2t_ros.maths.alignment import ARCFACE, INTEL, aligned
from pd2t_ros.models.arrays import Arrays
from pd2t_ros.models.manifest import Calibration, EmbedderEntry
from pd2t_ros.models.markup import Markup
from pd2t_ros.models.openvino_runtime import compile_network, read_network
from pd2t_ros.models.runtime import Session
from pd2t_ros.models.samples import Sample

# Look-alikes from one room reach a cosine of 0.52 with Intel's network.
_INTEL = Calibration(even=0.48, spread=0.025)
# ArcFace's strangers score lower than Intel's. This is above the thresholds in common use.
_ARCFACE = Calibration(even=0.42, spread=0.025)
_INTEL_PIXELS, _ARCFACE_PIXELS = 128, 112
_FIRST_NODES = 2048  # bytes of an ONNX file


class Embedder(Protocol):
    @property
    def calibration(self) -> Calibration: ...

    @property
    def cohort(self) -> np.ndarray | None:
        """The embeddings of many strangers, if it has them."""

    def embed(self, sample: Sample) -> np.ndarray:
        """A unit vector."""


class NetworkEmbedder:
    """`run` takes a batch of aligned BGR crops, with rows first and levels from 0 to 255."""

    def __init__(
        self,
        run: Callable[[np.ndarray], np.ndarray],
        markup: Markup,
        template: np.ndarray,
        pixels: int,
        calibration: Calibration,
        cohort: np.ndarray | None = None,
    ) -> None:
        if not markup.five_points:
            raise InputError("an embedder needs markup.five_points in the model's model.yaml")
        self._run, self._markup = run, markup
        self._targets, self._pixels = template * pixels, pixels
        self.calibration, self.cohort = calibration, cohort

    def embed(self, sample: Sample) -> np.ndarray:
        five = self._markup.five_of(sample.points)
        crop = aligned(sample.bgr(), five, self._targets, self._pixels)
        embedding = self._run(crop[None].astype(np.float32)).ravel()
        if not np.isfinite(embedding).all():
            raise InputError("the embedder gives NaN or infinity")
        return unit(embedding)


def folder_embedder(folder: Path, entry: EmbedderEntry, markup: Markup, device: str) -> Embedder:
    """The network that a model folder holds."""
    session = Session(folder / entry.file, "embedder.file", device)
    return NetworkEmbedder(
        lambda crops: session.run(_channels_first(crops))[0],
        markup,
        INTEL,
        entry.size,
        entry.calibration,
        Arrays(folder / entry.cohort)["embeddings"].astype(np.float32),
    )


def users_embedder(path: Path, markup: Markup, device: str) -> Embedder:
    """The network that the setting `embedder` names."""
    if not path.is_file():
        raise InputError(f"embedder is {path}, which is no file")
    if path.suffix.lower() == ".onnx":
        return _arcface(path, markup, device)
    if path.suffix.lower() == ".xml":
        return _intel(path, markup)
    raise InputError(f"embedder is {path}; give an ArcFace .onnx file, or Intel's .xml")


def unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / np.sqrt(vector @ vector + 1e-12), np.float32)


def _arcface(path: Path, markup: Markup, device: str) -> Embedder:
    session = Session(path, "embedder", device)
    shape = session.input_shape
    channels_first = shape[1:2] == [3]
    sides = shape[2:] if channels_first else shape[1:3]
    sides = [side if isinstance(side, int) else _ARCFACE_PIXELS for side in sides]
    if len(shape) != 4 or not (channels_first or shape[3] == 3) or sides[0] != sides[1]:
        raise InputError(f"embedder: {path} takes {shape}, and not a square colour picture")
    # Networks that came from MXNet begin by scaling the levels themselves.
    with path.open("rb") as file:
        start = file.read(_FIRST_NODES)
    scales_itself = b'"\x03Sub' in start and b'"\x03Mul' in start

    def run(crops: np.ndarray) -> np.ndarray:
        rgb = crops[..., ::-1] if scales_itself else crops[..., ::-1] / np.float32(127.5) - 1
        return session.run(_channels_first(rgb) if channels_first else rgb.copy())[0]

    output = run(np.zeros((1, *sides, 3), np.float32))
    if output.squeeze().ndim != 1:
        raise InputError(f"embedder: {path} gives {list(output.shape)}, and not one vector")
    return NetworkEmbedder(run, markup, ARCFACE, sides[0], _ARCFACE)


def _intel(path: Path, markup: Markup) -> Embedder:
    model = read_network(path)
    shapes = [str(each.partial_shape) for each in (*model.inputs, *model.outputs)]
    if shapes != [f"[1,3,{_INTEL_PIXELS},{_INTEL_PIXELS}]", "[1,256,1,1]"]:
        raise InputError(f"embedder: {path} is not face-reidentification-retail-0095")
    network = compile_network(model, "f32")
    return NetworkEmbedder(
        lambda crops: network(_channels_first(crops))[0], markup, INTEL, _INTEL_PIXELS, _INTEL
    )


def _channels_first(crops: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(crops.transpose(0, 3, 1, 2))
