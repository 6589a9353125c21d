"""A hand made of numbers, for the tests of what shows it."""

import numpy as np

from nico_gaze.geometry.directions import unit
from nico_gaze.scene.hands import Gesture, HandResult


def hand_toward(thing, gesture=Gesture.POINTING, **changes):
    """Its index finger is stretched toward the thing, from 15 cm away, and the others are short."""
    along = unit(np.array([-1.0, 0.3, -1.0]))
    across, wrist = unit(np.cross(along, [0, 0, 1])), thing.position - 0.33 * along
    lengths = [(0.02, 0.09), (0.09, 0.18), (0.09, 0.12), (0.085, 0.11), (0.08, 0.1)]
    fingers = [
        np.linspace(*(wrist + length * along for length in ends), 4) + 0.022 * (number - 1) * across
        for number, ends in enumerate(lengths)
    ]
    meaning = {"target": thing.name, "probability": 0.9, "probabilities": {None: 0.1, thing.name: 0.9}}
    joints, camera = np.vstack([wrist, *fingers]), np.array([0, 0, 0.4])
    return HandResult(3, 10.0, joints, camera, 0.05, False, gesture, **meaning | changes)
