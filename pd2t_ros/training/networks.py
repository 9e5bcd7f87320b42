"""The networks that take grey levels from 0 to 255. Each is sized for one CPU core."""

from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pd2t_ros.training.loop import quick_type

LOCALISER_PIXELS, LOCALISER_MARGIN = 96, 1.3
DETECTOR_PIXELS, EVALUATOR_PIXELS, VERIFIER_PIXELS = 176, 48, 64


def _convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(*_convolution(inputs, outputs, stride, kernel), nn.ReLU(inplace=True))


def _standardised(grey: Tensor) -> Tensor:
    return functional.instance_norm(grey, eps=4.0)


class Body(nn.Sequential):
    """Layers that need little precision while they train."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training or quick_type() == torch.float32:
            return cast(Tensor, super().forward(features))
        with torch.autocast(features.device.type, torch.bfloat16):
            return cast(Tensor, super().forward(features).float())


class Residual(nn.Module):
    def __init__(self, channels: int, depth: int = 1) -> None:
        super().__init__()
        layers = [layer(channels, channels) for _ in range(depth - 1)]
        self.branch = nn.Sequential(*layers, _convolution(channels, channels))

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.branch(features))


class LocaliserNet(nn.Module):
    """Regresses the whole shape, then corrects each point from the features that lie under it."""

    mean_shape: Tensor

    def __init__(self, mean_shape: np.ndarray) -> None:
        super().__init__()
        count, local = len(mean_shape), 16
        centred = mean_shape - (mean_shape.min(0) + mean_shape.max(0)) / 2
        self.register_buffer("mean_shape", torch.tensor(2 * centred / LOCALISER_MARGIN).float())
        self.fine = Body(layer(1, 16, 2, 4), layer(16, 32, 2))
        self.middle = Body(layer(32, 48, 2), Residual(48, 2))
        self.coarse = nn.Sequential(
            Body(layer(48, 80, 2), Residual(80, 2), layer(80, 128, 2), Residual(128)),
            nn.Flatten(),
            nn.Linear(128 * 9, 192, bias=False),
            nn.BatchNorm1d(192),
            nn.ReLU(),
        )
        self.shape_head = nn.Linear(192, 2 * count)
        self.part_weights = nn.Parameter(torch.randn(count, 32 + 48, local) * 0.1)
        self.part_bias = nn.Parameter(torch.zeros(count, 1, local))
        self.mixer = nn.Sequential(
            nn.Linear(count * local + 192, 192, bias=False), nn.BatchNorm1d(192), nn.ReLU()
        )
        self.joint_head = nn.Linear(192, 4 * count)
        self.part_head = nn.Parameter(torch.zeros(count, local, 4))
        for head in (self.shape_head, self.joint_head):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)

    def stages(self, grey: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """First and final points in crop pixels, log of the expected error, visibility logit."""
        count, half = len(self.mean_shape), LOCALISER_PIXELS / 2
        fine = self.fine(_standardised(grey))
        middle = self.middle(fine)
        whole = self.coarse(middle)
        first = self.mean_shape + 0.1 * self.shape_head(whole).view(-1, count, 2)

        places = first.detach()[:, None]
        sampled = [
            functional.grid_sample(features, places + shift, align_corners=False)
            # Strided convolutions put each cell half a pixel of their input off its centre.
            for features, shift in ((fine, 1 / half), (middle, 3 / half))
        ]
        under = torch.cat(sampled, 1)[:, :, 0].permute(2, 0, 1)
        parts = torch.relu(under @ self.part_weights + self.part_bias)
        joint = self.mixer(torch.cat([parts.transpose(0, 1).flatten(1), whole], 1))
        out = self.joint_head(joint).view(-1, count, 4) + (parts @ self.part_head).transpose(0, 1)
        step, log_error, visibility = out.split([2, 1, 1], 2)
        first = first * half + (half - 0.5)
        return first, first + 2 * step, log_error[..., 0], 2 * visibility[..., 0]

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        _, points, log_error, visibility = self.stages(grey)
        return points, log_error.exp(), visibility.sigmoid()


class DetectorNet(nn.Module):
    """For each cell of a tile: a logit, then offset, log size, cosine and sine of a box near it."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(
            layer(1, 16, 4, 6), layer(16, 16), layer(16, 32, 2), layer(32, 32), Residual(32)
        )
        self.head = nn.Conv2d(32, 6, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 1, 0]))

    def forward(self, grey: Tensor) -> Tensor:
        # In logarithms, dimmer light only adds a constant.
        cells: Tensor = self.head(self.body(torch.log(grey / 80 + 0.1)))
        return cells


class EvaluatorNet(nn.Module):
    """Peng's evaluator: a crop and a map of its landmarks give the logit of a right fit."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(
            layer(2, 16, 2, 4),
            layer(16, 24, 2),
            layer(24, 48, 2),
            Residual(48),
            layer(48, 64, 2),
            nn.Flatten(),
            nn.Linear(64 * 9, 64, bias=False),
            nn.BatchNorm1d(64),
            nn.ReLU(),
        )
        self.head = nn.Linear(64, 1)

    def forward(self, crop_and_map: Tensor) -> Tensor:
        grey, marks = crop_and_map.split(1, 1)
        logits: Tensor = self.head(self.body(torch.cat([_standardised(grey), marks], 1)))
        return logits


class VerifierNet(nn.Module):
    """A fit's crop, wide enough to show the head, gives the logit that it is a face at all."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(
            layer(1, 16, 2, 4),
            layer(16, 48, 2),
            Residual(48),
            layer(48, 96, 2),
            Residual(96, 2),
            layer(96, 128, 2),
            nn.Flatten(),
            nn.Linear(128 * 16, 64, bias=False),
            nn.BatchNorm1d(64),
            nn.ReLU(),
        )
        self.head = nn.Linear(64, 1)

    def forward(self, grey: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body(_standardised(grey)))
        return logits
