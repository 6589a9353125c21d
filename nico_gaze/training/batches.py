"""Batches of examples. Each depends only on the seed and its step, so any process can make it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.evaluation.eyes import targets
from nico_gaze.geometry.directions import Array
from nico_gaze.perception.gaze.eye_patches import position_masks
from nico_gaze.training.augmentation import AUGMENTATIONS, Example
from nico_gaze.training.models.base import Batch, Network, Recipe


def _chances(samples: list[EyeSample], recipe: Recipe) -> Array:
    """Each sample's weight. A real set's part of the real share does not depend on its size."""
    counts = Counter(sample.source for sample in samples if sample.real)
    varied = {sample.source for sample in samples if not sample.is_eye_contact}
    parts = {source: 1 if source in varied else recipe.eye_contact_weight for source in counts}
    real = {source: recipe.real_share * parts[source] / sum(parts.values()) / counts[source] for source in counts}
    rendered = (1 - recipe.real_share) / max(len(samples) - counts.total(), 1)
    return np.array([real[sample.source] if sample.real else rendered for sample in samples])


class Batches(Dataset[Batch]):
    def __init__(self, samples: list[EyeSample], network: Network, recipe: Recipe) -> None:
        self._samples, self._recipe, self._crop, self._on_screen = samples, recipe, network.crop, network.on_screen
        self._odds = _chances(samples, recipe).cumsum()

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._recipe.seed, step])
        chosen = [self._samples[at] for at in self._odds.searchsorted(rng.random(self._recipe.batch) * self._odds[-1])]
        augment = AUGMENTATIONS[self._recipe.augmentation]
        examples = [augment(sample, self._crop, self._recipe.faults, rng) for sample in chosen]
        columns = dict(zip(Example._fields, map(np.array, zip(*examples, strict=True)), strict=True))
        columns["mask"] = position_masks(columns.pop("places"))
        if self._on_screen:
            columns["target"] = targets(chosen, on_screen=True)
        return Batch(**{name: torch.from_numpy(column) for name, column in columns.items()})

    def load(self, steps: range, workers: int, device: torch.device) -> Iterator[Batch]:
        for batch in DataLoader(self, None, sampler=steps, num_workers=workers, pin_memory=device.type == "cuda"):
            yield Batch(*(column.to(device, non_blocking=True).float() for column in batch))
