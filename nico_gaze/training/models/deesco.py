"""DeeSCo: a deep heterogeneous ensemble of heat maps, with a stochastic combinatory loss."""

import math
from itertools import combinations

import torch
from torch import Tensor, nn

from nico_gaze.errors import GazeError
from nico_gaze.perception.gaze.eye_patches import MASK_SIDE, Crop
from nico_gaze.training.models.base import Batch, Network, Recipe
from nico_gaze.training.models.deesco_branches import BRANCHES, Scale

MAX_BRANCHES = 6  # the loss doubles in cost with each
ANGLE_REACH = math.radians(75)  # of yaw and pitch, at a heat map's edge


def strict_subsets(count: int) -> list[tuple[int, ...]]:
    return [subset for size in range(1, count) for subset in combinations(range(count), size)]


def spatial_softmax(maps: Tensor) -> Tensor:
    return maps.flatten(-2).softmax(-1).reshape(maps.shape)


def soft_argmax(maps: Tensor) -> Tensor:
    """The expected column and row of square maps, from -1 at the first to 1 at the last."""
    weights, steps = spatial_softmax(maps), torch.linspace(-1, 1, maps.shape[-1], device=maps.device)
    return torch.stack([(weights.sum(axis) * steps).sum(-1) for axis in (-2, -1)], -1)


class DeeSCo(Network):
    recipe = Recipe(20000, 32, 2e-4, "none", decay_power=0.9, validation=0.1)

    def __init__(
        self, branches: str = "Rh-Ou-Fc", width: float = 1.0, size: int = 128, nu: float = 1.0, on_screen: bool = False
    ) -> None:
        super().__init__()
        self.names = branches.title().split("-")
        if len(self.names) > MAX_BRANCHES or any(name.lower() not in BRANCHES for name in self.names):
            raise GazeError(f"branches: join up to {MAX_BRANCHES} of Ba, Rh, Ou and Fc with hyphens, not `{branches}`")
        if size not in range(32, 257, 32) or not 0 < width <= 4 or not 0 <= nu < math.inf:
            raise GazeError("size must be a multiple of 32 up to 256, width above 0 and up to 4, and nu 0 or more")
        self.crop, self.nu, self.on_screen = Crop(size, size, colour=True), nu, on_screen
        self.reach = 1.0 if on_screen else ANGLE_REACH
        self.branches = nn.ModuleList(BRANCHES[name.lower()](Scale(width, size)) for name in self.names)
        # The whole ensemble comes first. A mixture is the paper's 1x1 convolution.
        self.groups = [tuple(range(len(self.names))), *strict_subsets(len(self.names))]
        self.mixtures = nn.ParameterList(torch.full((len(group),), 1 / len(group)) for group in self.groups)

    def encode(self, eyes: Tensor, mask: Tensor | None) -> Tensor:
        """Each branch's heat map: (faces, branches, rows, columns)."""
        mask = eyes.new_zeros(len(eyes), 1, MASK_SIDE, MASK_SIDE) if mask is None else mask
        eyes = eyes - eyes.mean((1, 2, 3), keepdim=True)
        eyes = eyes / (eyes.square().mean((1, 2, 3), keepdim=True) + 4).sqrt()
        return torch.stack([branch(eyes, mask).float() for branch in self.branches], 1)

    def mix(self, maps: Tensor, group: int = 0) -> Tensor:
        weighted = (weight * maps[:, at] for at, weight in zip(self.groups[group], self.mixtures[group], strict=True))
        return sum(weighted, torch.tensor(0.0))

    def _point(self, maps: Tensor, group: int) -> Tensor:
        return self.reach * soft_argmax(self.mix(maps, group))

    def answer(self, features: Tensor, head: Tensor) -> Tensor:
        return self._point(features, 0)

    def members(self, features: Tensor) -> Tensor | None:
        if len(self.branches) == 1:
            return None
        return torch.stack([self._point(features, 1 + branch) for branch in range(len(self.branches))], 1)

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        """The ensemble's squared error, plus nu times a new convex combination of every strict subset's."""
        errors = torch.stack(
            [
                batch.mean_where_usable((self._point(features, group) - batch.target).square().sum(1))
                for group in range(len(self.groups) if self.nu else 1)
            ]
        )
        shares = torch.rand_like(errors[1:])
        return errors[0] + self.nu * (errors[1:] * shares / shares.sum()).sum()
