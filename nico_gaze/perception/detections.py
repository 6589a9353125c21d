"""Choosing among the overlapping boxes that Google's detectors give."""

import math

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Pixels


def distinct_boxes(boxes: Numbers, logits: Numbers, anchors: Pixels, min_score: float) -> list[int]:
    """Their indices, the surest first. A box begins with its centre's offset from its anchor, and its size."""
    likely = np.flatnonzero(logits > math.log(min_score / (1 - min_score)))
    kept: dict[int, tuple[Pixels, float]] = {}
    for index in likely[np.argsort(-logits[likely])].tolist():
        centre, side = anchors[index] + boxes[index, :2], float(boxes[index, 2:4].max())
        if side > 1 and all(math.dist(centre, other) > other_side / 2 for other, other_side in kept.values()):
            kept[index] = centre, side
    return list(kept)
