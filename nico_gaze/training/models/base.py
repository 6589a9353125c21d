"""What the trainer, the evaluator and the exporter ask of a network."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nico_gaze.geometry.arrays import Angles, Image, Numbers, Pixels
from nico_gaze.perception.gaze.eye_patches import Crop, position_masks
from nico_gaze.perception.gaze.model import Predictions
from nico_gaze.training.faults import Faults


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch: int
    learning_rate: float
    augmentation: str
    decay_power: float  # of the learning rate's fall to zero; 0 keeps it constant
    warm_up: float = 0.0  # share of the steps
    weight_decay: float = 0.0
    max_gradient: float = float("inf")
    validation: float = 0.0  # share of the people, kept out to measure sigma and to stop early
    patience: int | None = None  # checks without a new best before training stops, and goes back to the best
    real_share: float = 0.25  # of each batch, when there are both real and rendered samples
    seed: int = 0
    faults: Faults = field(default_factory=Faults)  # of the augmentation `camera`


class Batch(NamedTuple):
    """`Example`s stacked, with their places drawn as masks."""

    eyes: Tensor
    head: Tensor
    mask: Tensor
    target: Tensor
    unusable: Tensor
    size: Tensor
    landmarks: Tensor
    covered: Tensor

    def mean_where_usable(self, values: Tensor) -> Tensor:
        usable = 1 - self.unusable
        return values @ usable / usable.sum().clamp(min=1)


def convolution(
    inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3, dilation: int = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2 * dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Network(nn.Module):
    """Inputs: both eyes side by side in levels of 0 to 255, the head's three angles, and the position mask."""

    crop: Crop
    recipe: Recipe
    eight_bits = False  # whether its convolutions are exported as integers
    on_screen = False  # whether it gives a point on a screen, and not angles
    sigma: Tensor  # for a network with no sigma of its own; the trainer measures it

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("sigma", torch.tensor(0.1))

    def encode(self, eyes: Tensor, mask: Tensor | None) -> Tensor:
        """The costly part, which may run in half precision."""
        raise NotImplementedError

    def answer(self, features: Tensor, head: Tensor) -> Tensor:
        """Yaw and pitch in radians."""
        raise NotImplementedError

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        raise NotImplementedError

    def report(self, features: Tensor, head: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of `Predictions`."""
        zeros = 0 * head[:, 0]
        return self.answer(features, head), 0 * head[:, :2] + self.sigma, zeros, zeros + 1

    def members(self, features: Tensor) -> Tensor | None:
        """For an ensemble, each member's own answer: (faces, members, 2)."""
        return None

    def forward(self, eyes: Tensor, head: Tensor, mask: Tensor | None = None) -> Tensor:
        return self.answer(self.encode(eyes, mask), head)

    @torch.no_grad()
    def features_of(self, eyes: Image, places: Pixels) -> Tensor:
        return self.encode(self._tensor(eyes), self._tensor(position_masks(places)))

    @torch.no_grad()
    def predict(self, eyes: Image, head_angles: Angles, places: Pixels) -> Predictions:
        """As `GazeModel.predict`, so that one evaluator serves both."""
        outputs = self.report(self.features_of(eyes, places), self._tensor(head_angles))
        return Predictions(*(output.cpu().numpy() for output in outputs))

    def _tensor(self, values: Numbers) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self.sigma.device)
