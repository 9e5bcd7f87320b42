"""The student: a plain residual network, which ONNX Runtime runs quickly in 8 bits."""

import torch
from torch import Tensor, nn

from pd2t_ros.training.networks import Body, Residual, layer

PIXELS, DIMENSIONS = 96, 128
# It ignores the top quarter of the crop, which most training pictures do not reach.
CUT = 1 / 4
_HINT_CHANNELS = 128


class EmbedderNet(nn.Module):
    """BGR from 0 to 255 gives the teacher's expected embedding: the less sure, the shorter."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = Body(layer(3, 32, 3, 5), layer(32, 64, 2, 4), Residual(64, 2), Residual(64, 2))
        self.middle = Body(layer(64, 128, 2, 2), *(Residual(128, 2) for _ in range(3)))
        self.coarse = Body(
            layer(128, 192, 2),
            nn.Flatten(),
            nn.Linear(192 * 12, 384, bias=False),
            nn.BatchNorm1d(384),
        )
        self.head = nn.Linear(384, DIMENSIONS)
        self.fine_head = Body(nn.Conv2d(64, _HINT_CHANNELS, 1))
        self.middle_head = Body(nn.Conv2d(128, _HINT_CHANNELS, 1))
        nn.init.zeros_(self.head.weight)

    def stages(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The embedding, and the two feature maps that the teacher's hints apply to."""
        crops = crops[:, :, round(CUT * PIXELS) :]
        face = crops[:, :, 4:64:2, 24:72:2]
        level = face.mean((1, 2, 3), keepdim=True)
        contrast = torch.sqrt(((face - level) ** 2).mean((1, 2, 3), keepdim=True) + 9)
        fine = self.fine(((crops - level) / contrast).clamp(-5, 5))
        middle = self.middle(fine)
        return 0.03 * self.head(self.coarse(middle)), fine, middle

    def forward(self, crops: Tensor) -> Tensor:
        return self.stages(crops)[0]
