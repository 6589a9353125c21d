"""Whose hand it is, by where its arm comes from."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from nico_gaze.geometry.arrays import Vector
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.perception.hands.joints import WRIST
from nico_gaze.scene.hands import Hand

# Metres.
FOREARM, UPPER_ARM, HALF_SHOULDERS, BELOW_EYES, BEHIND_EYES = 0.25, 0.3, 0.18, 0.22, 0.07
ELBOW_SIGMA = 0.07  # the wrist bends
ROBOT_ELBOW = 0.35  # from the robot's upright axis
OUTWARD = 0.15  # a cosine
UNSEEN = 0.1  # the odds of somebody whose face is out of view, against a person whose arm fits
SURE = 0.75


def _elbow(hand: Hand) -> Vector:
    """In the forearm's line, had the wrist no bend."""
    return hand.joints[WRIST] - FOREARM * hand.axis


def is_robots(hand: Hand, robot: Vector) -> bool:
    """Its forearm lies near the robot, and leads away from it."""
    nearest = min(math.dist(point[:2], robot[:2]) for point in (_elbow(hand), hand.joints[WRIST]))
    outward = (hand.position - robot)[:2]
    return nearest < ROBOT_ELBOW and float(hand.axis[:2] @ outward) > OUTWARD * math.hypot(*outward)


def owner_odds(hand: Hand, people: Sequence[PersonGaze], up: Vector) -> dict[int, float]:
    """From 0 to 1 for each person: whether an arm reaches from one of their shoulders to this wrist and elbow."""
    odds = {}
    for person in people:
        ahead = person.head_rotation[:, 0] - up * (person.head_rotation[:, 0] @ up)
        neck = person.origin - BELOW_EYES * up - BEHIND_EYES * ahead
        shoulders = neck + np.outer([-HALF_SHOULDERS, HALF_SHOULDERS], person.head_rotation[:, 1])
        to_wrist, to_elbow = (np.linalg.norm(shoulders - point, axis=1) for point in (hand.joints[WRIST], _elbow(hand)))
        excess = np.maximum(to_wrist - UPPER_ARM - FOREARM, to_elbow - UPPER_ARM).clip(0).min()
        sigma = math.hypot(ELBOW_SIGMA, hand.range_sigma, person.range_sigma)
        odds[person.id] = math.exp(-((excess / sigma) ** 2) / 2)
    return odds


def owners(odds: Mapping[int, Mapping[int, float]]) -> dict[int, int]:
    """The person of each hand where that can be told. Of three that fit one person, only the clearly best count."""
    claims: dict[int, list[tuple[float, int]]] = {}
    for hand, each in odds.items():
        for person, own in each.items():
            if own >= SURE * (sum(each.values()) + UNSEEN):
                claims.setdefault(person, []).append((own, hand))
    found: dict[int, int] = {}
    for person, claimed in claims.items():
        ranked = sorted(claimed, reverse=True)
        third = ranked[2][0] if len(ranked) > 2 else 0.0
        found |= {hand: person for own, hand in ranked[:2] if own > 1.2 * third}
    return found
