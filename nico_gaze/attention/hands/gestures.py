"""What one look at a hand says: the probability of each gesture at each target."""

import math

import numpy as np
from scipy.special import expit

from nico_gaze.attention.hands.aim import Line, aim_odds
from nico_gaze.attention.hands.contact import contact_shares
from nico_gaze.attention.hands.path import Path
from nico_gaze.attention.hands.posture import index_is_out
from nico_gaze.attention.hands.ranges import Ranges
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.directions import unit
from nico_gaze.people.gaze import Probabilities
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.perception.hands.joints import INDEX, TIPS
from nico_gaze.scene.hands import Gesture, Hand
from nico_gaze.scene.targets import Kind
from nico_gaze.scene.workspace import Table

Gestures = dict[Gesture, Probabilities]  # joint probabilities; what they leave over is for a hand at rest

# For `Line`: how far people miss, and the measurement's errors across the picture and toward the lens.
FINGER = math.radians(6), math.radians(3)
FINGER_TILT, STEREO_FINGER_TILT = math.radians(20), math.radians(14)
PATH = math.radians(14), math.radians(5)
PATH_TILT, STEREO_PATH_TILT = math.radians(30), math.radians(15)
POINTING_ELSEWHERE, MOVING_ELSEWHERE = 0.06, 0.12  # against `aim_odds`
SWEEPING = 0.35  # metres a second, above which a finger is on its way and means nothing yet
REACHING = 0.15  # metres a second
# The odds of touching, against hovering in line: for a hand that was seen to come, and one that was found there.
CAME_TO_TOUCH, FOUND_TOUCHING = 6.0, 1.0
CARRIED = 0.97


def read_gestures(hand: Hand, path: Path, around: Surroundings, table: Table | None) -> Gestures:
    pointing, targets = index_is_out(hand.joints), around.targets
    if table is None or not targets.each:
        return {Gesture.POINTING: {None: pointing}}
    if hand.carries in targets.ids and hand.carries:
        is_carried = np.array(targets.ids) == hand.carries
        return {Gesture.HOLDING: targets.by_name(CARRIED * is_carried)}
    ranges = Ranges.of(hand, table)
    is_steady = float(expit((SWEEPING - path.speed) / 0.05))
    touched = is_steady * _touched(hand, path, ranges, around, pointing)
    free = 1 - float(touched.sum())
    pointed_at = is_steady * _pointed_at(hand, ranges, around)
    reached_for = _reached_for(hand, path, ranges, around)

    def named(share: float, each: Numbers) -> Probabilities:
        return {name: share * value for name, value in targets.by_name(each).items()}

    def aimed(share: float, each: Numbers) -> Probabilities:
        """A hand that touches or reaches for nothing is at rest."""
        return named(share * float(each.sum()), each / (each.sum() + 1e-9))

    return {
        Gesture.TOUCHING: aimed(1, touched),
        Gesture.POINTING: named(free * pointing, pointed_at),
        Gesture.REACHING: aimed(free * (1 - pointing), reached_for),
    }


def _pointed_at(hand: Hand, ranges: Ranges, around: Surroundings) -> Numbers:
    tilt = STEREO_FINGER_TILT if hand.in_stereo else FINGER_TILT
    odds = aim_odds(Line(hand.joints[INDEX[1]], hand.direction, *FINGER, tilt), ranges, around.targets)
    return odds / (odds.sum() + POINTING_ELSEWHERE * math.sqrt(around.clutter))


def _reached_for(hand: Hand, path: Path, ranges: Ranges, around: Surroundings) -> Numbers:
    """The hand moves on, fingers first."""
    is_object = np.array([thing.kind is not Kind.ROBOT for thing in around.targets.each])
    if path.speed < REACHING / 2:
        return 0.0 * is_object
    direction, tilt = unit(path.velocity), STEREO_PATH_TILT if hand.in_stereo else PATH_TILT
    is_reaching = expit((path.speed - REACHING) / 0.02) * expit((direction @ hand.axis - 0.3) / 0.1)
    odds = is_object * aim_odds(Line(hand.grip, direction, *PATH, tilt), ranges, around.targets)
    return is_reaching * odds / (odds.sum() + MOVING_ELSEWHERE)


def _touched(hand: Hand, path: Path, ranges: Ranges, around: Surroundings, pointing: float) -> Numbers:
    """A finger that points is often close to its object, so it needs a better fit to be touching it."""
    tips = hand.fingertip[None] if pointing > 0.5 else hand.joints[TIPS[:3]]
    shares = contact_shares(tips, ranges, around.targets)
    odds = shares * (CAME_TO_TOUCH if path.has_come and pointing < 0.5 else FOUND_TOUCHING)
    return odds / (odds.sum() + 1 - 0.9 * shares.max())
