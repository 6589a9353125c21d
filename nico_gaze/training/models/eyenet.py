"""The eye CNN of "Appearance-based gaze estimation enhanced with synthetic images", Table I."""

import torch
from torch import Tensor, nn

from nico_gaze.perception.gaze.eye_patches import Crop
from nico_gaze.training.models.base import Batch, Network, Recipe


class EyeNet(Network):
    crop = Crop(105, 70, colour=True)
    recipe = Recipe(20000, 64, 1e-3, "mirror", decay_power=0, validation=0.1, patience=3)

    def __init__(self) -> None:
        super().__init__()
        self.eyes = nn.Sequential(
            nn.Conv2d(3, 9, 3),
            nn.MaxPool2d(3),
            nn.ReLU(),
            nn.Conv2d(9, 26, 3),
            nn.MaxPool2d(3),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(26 * 6 * 22, 600),
            nn.ReLU(),
            nn.Linear(600, 50),
            nn.ReLU(),
        )
        self.output = nn.Linear(50 + 3, 2)

    def encode(self, eyes: Tensor, mask: Tensor | None) -> Tensor:
        return self.eyes(eyes / 255)

    def answer(self, features: Tensor, head: Tensor) -> Tensor:
        """Like the paper's, the layers work in degrees."""
        return self.output(torch.cat([features, head * (180 / torch.pi)], 1)) * (torch.pi / 180)

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        return batch.mean_where_usable((self.answer(features, batch.head) - batch.target).rad2deg().square().mean(1))
