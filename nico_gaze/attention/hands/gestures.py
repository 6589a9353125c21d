"""What one look at a hand says: the probability of each gesture at each target."""

import numpy as np
from scipy.special import expit

from nico_gaze.attention.hands.path import Path
from nico_gaze.attention.hands.pointing import pointed_at
from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.attention.hands.reaching import reached_for
from nico_gaze.attention.hands.touching import touched
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.people.gaze import Probabilities
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.perception.hands.posture import index_is_out
from nico_gaze.scene.hands import Gesture, Hand
from nico_gaze.scene.workspace import Table

Gestures = dict[Gesture, Probabilities]  # joint probabilities; what they leave over is for a hand at rest

SWEEPING = 0.35  # metres a second, above which a hand is on its way, and neither points nor touches
CARRIED = 0.97  # the probability that a hand holds what has moved with it


def read_gestures(hand: Hand, path: Path, around: Surroundings, table: Table | None) -> Gestures:
    pointing, targets = index_is_out(hand.joints), around.targets
    if table is None or not targets.each:
        return {Gesture.POINTING: {None: pointing}}

    def by_name(each: Numbers, total: float) -> Probabilities:
        """`total` is the gesture's own probability, which may be more than that of its targets."""
        named = targets.by_name(each)
        return named | {None: max(named[None] - (1 - total), 0.0)}

    if hand.carries and hand.carries in targets.ids:
        return {Gesture.HOLDING: by_name(CARRIED * (np.array(targets.ids) == hand.carries), CARRIED)}
    ranges = Ranges.of(hand, table)
    is_steady = float(expit((SWEEPING - path.speed) / 0.05))
    touches = is_steady * touched(hand, pointing > 0.5, path, ranges, targets)
    is_free = 1 - float(touches.sum())
    points = is_free * pointing * is_steady * pointed_at(hand, ranges, around)
    reaches = is_free * (1 - pointing) * reached_for(hand, path, ranges, targets)
    return {
        Gesture.TOUCHING: by_name(touches, touches.sum()),
        Gesture.POINTING: by_name(points, is_free * pointing),
        Gesture.REACHING: by_name(reaches, reaches.sum()),
    }
