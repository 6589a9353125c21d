"""Calibrates a network's sigmas on real people whom it has not seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.people.likelihood import TAIL
from nico_gaze.perception.gaze.card import Doubt
from nico_gaze.perception.gaze.model import Predictions


def misses(angles: Angles, truth: Angles) -> Angles:
    """As angles across the gaze: a degree of yaw is less the further the gaze is from level."""
    yaw_scale, pitch_scale = np.cos(truth[:, 1]), np.ones(len(truth))
    return (angles - truth) * np.stack([yaw_scale, pitch_scale], 1)


def fit_doubt(samples: Sequence[EyeSample], predictions: Predictions) -> Doubt:
    """The likeliest scale and floor of each axis, under the spread that attention assumes. Each set counts equally."""
    missed = misses(predictions.angles, np.array([sample.gaze for sample in samples]))
    counts = Counter(sample.source for sample in samples)
    weights = np.array([1 / counts[sample.source] for sample in samples])

    def doubt_of(values: Numbers) -> Doubt:
        return Doubt(scale=values[:2].tolist(), floor=values[2:].tolist())

    def cost(values: Numbers) -> float:
        sigma = doubt_of(values).widen(predictions.sigma.astype(float))
        distance = np.square(missed / sigma).sum(1)
        return float(weights @ (np.log(sigma).sum(1) + (TAIL / 2 + 1) * np.log1p(distance / (TAIL - 2))))

    # The scale stays at 1 or more: it carries the network's doubt about bad pictures, which few sets hold.
    best = minimize(cost, [1.1, 1.1, 0.03, 0.03], bounds=[(1, 5), (1, 5), (0, 0.3), (0, 0.3)])
    return doubt_of(best.x.round(4))
