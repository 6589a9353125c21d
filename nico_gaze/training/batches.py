"""Batches of examples. Each depends only on the seed and its step, so any process can make it."""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.evaluation.eyes import targets
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.perception.gaze.eye_patches import position_masks
from nico_gaze.training.augmentation import AUGMENTATIONS, Example
from nico_gaze.training.models.base import Batch, Network, Recipe

SHUT_WEIGHT = 2.5  # blinks are few, and hard to tell from lids that are lowered


def _chances(samples: list[EyeSample], real_share: float) -> Numbers:
    """Each sample's weight. The real data sets get equal parts of their share, however large they are."""
    counts = Counter(sample.source for sample in samples if sample.real)
    real = {source: real_share / len(counts) / count for source, count in counts.items()}
    rendered = np.array([0 if sample.real else SHUT_WEIGHT if sample.shut else 1 for sample in samples])
    rendered = (1 - real_share) * rendered / max(rendered.sum(), 1)
    return rendered + [real[sample.source] if sample.real else 0 for sample in samples]


class Batches(Dataset[Batch]):
    def __init__(self, samples: list[EyeSample], network: Network, recipe: Recipe) -> None:
        self._samples, self._recipe, self._crop, self._on_screen = samples, recipe, network.crop, network.on_screen
        self._odds = _chances(samples, recipe.real_share).cumsum()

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
        # Forked workers share the samples. Python 3.14's default would copy them all into each one.
        context = "fork" if workers and sys.platform == "linux" else None
        loader = DataLoader(
            self,
            None,
            sampler=steps,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            multiprocessing_context=context,
        )
        for batch in loader:
            yield Batch(*(column.to(device, non_blocking=True).float() for column in batch))
