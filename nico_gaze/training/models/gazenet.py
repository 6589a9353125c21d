"""The project's own gaze network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nico_gaze.perception.gaze.eye_patches import Crop
from nico_gaze.training.models.base import Batch, Network, Recipe, convolution

FEATURES = 128


def each_eye(eyes: Tensor) -> Tensor:
    """Every pair as two pictures of equal contrast, the second mirrored to look like the first."""
    first, second = eyes.chunk(2, 3)
    eyes = torch.stack([first, second.flip(-1)], 1).flatten(0, 1)
    eyes = eyes - eyes.mean((2, 3), keepdim=True)
    return eyes / (eyes.square().mean((2, 3), keepdim=True) + 4).sqrt()


def landmarks_of(outputs: Tensor) -> Tensor:
    """Each eye's corners, lids and iris in its patch, mirrored back: a side task that teaches a trunk shape."""
    first, second = outputs.reshape(-1, 2, 5, 2).unbind(1)
    second = torch.cat([second[:, :2].flip(1), second[:, 2:]], 1) * outputs.new_tensor([-1, 1])
    return torch.stack([first, second], 1)


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = nn.Sequential(convolution(channels, channels), convolution(channels, channels)[:2])
        nn.init.zeros_(self.get_parameter("change.1.1.weight"))  # it starts as the identity

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.change(features)).relu()


class GazeNet(Network):
    """One trunk reads each eye, mirrored to look alike; a small head joins them with the head's angles.

    The head runs on the pair and on its mirror image and averages the two, so a mirrored face gives
    exactly the mirrored gaze for the price of one pass through the trunk.
    """

    crop = Crop(56, 40, colour=False)
    eight_bits = True
    mirror: Tensor
    recipe = Recipe(12000, 128, 3e-3, "camera", decay_power=1, warm_up=0.03, weight_decay=0.05, max_gradient=3)

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(1, 32, stride=2, kernel=5),
            convolution(32, 32),
            convolution(32, 64, stride=2),
            _Residual(64),
            convolution(64, 128, stride=2),
            _Residual(128),
            convolution(128, 48, kernel=1),
            nn.Flatten(),
            nn.Linear(48 * self.crop.columns * self.crop.rows // 64, FEATURES, bias=False),
            nn.BatchNorm1d(FEATURES),
            nn.SiLU(),
        )
        self.join = nn.Sequential(
            nn.Linear(2 * FEATURES + 2, 192), nn.SiLU(), nn.Linear(192, 96), nn.SiLU(), nn.Linear(96, 6)
        )
        self.landmarks = nn.Linear(FEATURES, 10)
        self.register_buffer("mirror", torch.tensor([-1.0, 1, 1, 1, 1, 1]), persistent=False)

    def encode(self, eyes: Tensor, mask: Tensor | None) -> Tensor:
        return self.trunk(each_eye(eyes)).reshape(-1, 2, FEATURES)

    def decide(self, features: Tensor, head: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Yaw and pitch, their sigmas, the logit of "eyes not usable", and the log of the face's relative size."""
        mirror = self.mirror
        first, second, head = features[:, 0], features[:, 1], head[:, :2]
        both = torch.stack(
            [torch.cat([first, second, 3 * head], 1), torch.cat([second, first, 3 * head * mirror[:2]], 1)]
        )
        straight, mirrored = self.join(both)
        output = (straight + mirrored * mirror) / 2
        sigma = 0.01 + 0.1 * functional.softplus(output[:, 2:4])
        return 0.4 * output[:, :2], sigma, 2 * output[:, 4], 0.1 * output[:, 5]

    def answer(self, features: Tensor, head: Tensor) -> Tensor:
        return self.decide(features, head)[0]

    def report(self, features: Tensor, head: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        angles, sigma, unusable, size = self.decide(features, head)
        return angles, sigma, unusable.sigmoid(), size.exp()

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        angles, sigma, unusable, size = self.decide(features, batch.head)
        offset = (angles - batch.target) * torch.stack([batch.target[:, 1].cos(), torch.ones_like(size)], 1)
        error = (offset.square().sum(1) + 1e-5).sqrt()
        # A Gaussian's likelihood with heavier tails, so that a few wild errors do not inflate sigma.
        spread = sigma.log().sum(1) + 6 * torch.log1p((offset.detach() / sigma).square().sum(1) / 10)
        return (
            batch.mean_where_usable(10 * error + 0.1 * spread)
            + functional.binary_cross_entropy_with_logits(unusable, batch.unusable)
            + 3 * error_where_known(landmarks_of(self.landmarks(features)), batch.landmarks)
            + 3 * error_where_known(size, batch.size)
        )


def error_where_known(guess: Tensor, truth: Tensor) -> Tensor:
    return ((guess - truth.nan_to_num()).abs() * truth.isfinite()).mean()
