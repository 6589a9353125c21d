"""Choosing among the overlapping boxes that Google's detectors give."""

import math
from typing import NamedTuple

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Pixels
from nico_gaze.perception.tflite import sigmoid


class Box(NamedTuple):
    score: float
    centre: Pixels
    side: float
    keypoints: Pixels


def distinct_boxes(boxes: Numbers, logits: Numbers, anchors: Pixels, min_score: float) -> list[Box]:
    """The surest first. Each row of `boxes` has its centre, its size and its keypoints, all points from its anchor."""
    likely = np.flatnonzero(logits > math.log(min_score / (1 - min_score)))
    kept: list[Box] = []
    for index in likely[np.argsort(-logits[likely])]:
        row, anchor = boxes[index], anchors[index]
        centre, side = anchor + row[:2], float(row[2:4].max())
        if side > 1 and all(math.dist(centre, other.centre) > other.side / 2 for other in kept):
            kept.append(Box(sigmoid(logits[index]), centre, side, anchor + row[4:].reshape(-1, 2)))
    return kept
