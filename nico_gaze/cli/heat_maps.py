"""`nico-gaze heat-maps`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tyro.conf import Positional

from nico_gaze.cli.common.options import check_suffix
from nico_gaze.datasets import read_eye_set
from nico_gaze.drawing.learning import write_heat_maps
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.eyes import inputs_of, targets
from nico_gaze.training.models.deesco import DeeSCo, spatial_softmax
from nico_gaze.training.trainer import load_network


@dataclass(kw_only=True)
class Command:
    checkpoint: Positional[Path]
    """A .pt from `train` or `cross-validate`"""
    dataset: Positional[Path]
    """People who were not trained on are preferred"""
    count: int = 4
    """How many samples, up to 32"""
    output: Path = Path("heat_maps.png")

    def run(self) -> None:
        check_suffix(self.output, ".png")
        if not 1 <= self.count <= 32:
            raise GazeError("--count must be from 1 to 32")
        network, people = load_network(self.checkpoint)
        if not isinstance(network, DeeSCo):
            raise GazeError(f"{self.checkpoint}: only a deesco network has heat maps")
        seen, samples = set(people), read_eye_set(self.dataset)
        samples = [sample for sample in samples if sample.person not in seen and not sample.shut] or samples
        samples = [samples[at] for at in np.random.default_rng(0).permutation(len(samples))[: self.count]]
        eyes, _, places = inputs_of(samples, network.crop)
        raw = network.features_of(eyes, places)
        maps = {f"{at + 1}: {name}": raw[:, at].numpy() for at, name in enumerate(network.names)}
        maps["mixture, after softmax"] = spatial_softmax(network.mix(raw)).detach().numpy()
        write_heat_maps(self.output, eyes, maps, targets(samples, network.on_screen) / network.reach, network.on_screen)
