"""The little of each result that a referent is judged from, and whose evidence it is."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nico_gaze.attention.weighing import GAZE, Reading, Shares
from nico_gaze.scene.hands import Gesture
from nico_gaze.scene.workspace import PERSON, ROBOT

NEGLIGIBLE = 0.00045  # a probability that is not kept; between two that are saved, so rounding does not tip it
DIGITS = 4  # as in saved results, so that those give the same answer
LONGEST_FRAME = 1.0  # seconds that one frame can stand for
DROPPED_FRAMES = 3  # usual periods, beyond which a gap between frames is an outage
DOWNWARD = 0.2  # the sine from which a finger points at the table
UNOWNED = 0.7  # the probability that a hand without an owner is that of one of the people who are known


@dataclass(frozen=True, slots=True)
class SeenGesture:
    kind: Gesture
    person: int | None
    shares: Shares


@dataclass(frozen=True, slots=True)
class Moment:
    time: float
    primary: int | None  # or who was so last, since their face may be out of view while their hand is in it
    eyes: Mapping[int, Shares | None]  # of each face in view; None where they cannot be read
    gestures: Sequence[SeenGesture]

    @classmethod
    def of(cls, time: float, people: Sequence[Any], hands: Sequence[Any], before: "Moment | None") -> "Moment":
        """`people` and `hands` are a result's, live or saved. The oldest files do not say who is primary."""
        has_primary = people and people[0].primary is not False
        primary = people[0].id if has_primary else before.primary if before else None
        not_objects = {ROBOT, *(f"{PERSON}{person.id}" for person in people)}
        eyes = {
            person.id: _shares(person.probabilities, not_objects, is_on_table=person.table_point is not None)
            if person.probabilities
            else None
            for person in people
        }
        gestures = [
            SeenGesture(hand.gesture, hand.person, _shares(hand.probabilities, not_objects, _points_down(hand)))
            for hand in hands
            if hand.gesture != Gesture.RESTING
        ]
        return cls(time, primary, eyes, gestures)

    def shows(self, person: int | None) -> bool:
        return person in self.eyes or any(gesture.person == person for gesture in self.gestures)


def _points_down(hand: Any) -> bool:
    return bool(hand.gesture == Gesture.POINTING and hand.direction[2] < -DOWNWARD)


def _shares(probabilities: Mapping[Any, float], not_objects: Collection[str], is_on_table: bool) -> Shares:
    """Without the robot, faces and all that is away from the table, which are no votes against any object."""
    return {
        name or None: round(probability, DIGITS)
        for name, probability in probabilities.items()
        if probability >= NEGLIGIBLE and (name not in not_objects if name else is_on_table)
    }


def primary_during(moments: Sequence[Moment], start: float) -> int | None:
    """Who was primary for most of the span, or else just before it."""
    within = [moment for moment in moments if moment.time >= start] or moments[-1:]
    counts = Counter(moment.primary for moment in within if moment.primary is not None)
    return max(counts, key=counts.__getitem__, default=None)


def readings_of(person: int | None, moments: Sequence[Moment]) -> Iterator[Reading]:
    """What this person's eyes and hands showed. None is whoever is there, while no face has been seen."""
    for moment, seconds in zip(moments, _durations(moments), strict=True):
        is_gesturing = False
        for gesture in moment.gestures:
            if ownership := _ownership(gesture, person, moment):
                is_gesturing = True
                yield Reading(gesture.kind.value, moment.time, seconds, _scaled(gesture.shares, ownership))
        if person is not None and (shares := moment.eyes.get(person)) is not None:
            if is_gesturing:  # a look at their own hand reads as one at something unlisted
                shares = {name: share for name, share in shares.items() if name}
            yield Reading(GAZE, moment.time, seconds, shares)


def _durations(moments: Sequence[Moment]) -> list[float]:
    """A frame stands for the time since the one before it, but not for an outage. A lone image stands for a look."""
    gaps = np.diff([moment.time for moment in moments]).clip(0)
    if not gaps.any():
        return [LONGEST_FRAME] * len(moments)
    usual = float(np.median(gaps[gaps > 0]))
    return [min(gap, DROPPED_FRAMES * usual, LONGEST_FRAME) for gap in [usual, *gaps.tolist()]]


def _ownership(gesture: SeenGesture, person: int | None, moment: Moment) -> float:
    """The probability that the hand is this person's."""
    if gesture.person is not None:
        return float(gesture.person == person)
    others = {*moment.eyes, moment.primary} - {person, None}
    if not moment.eyes:
        return float(person == moment.primary)
    return UNOWNED / (1 + len(others)) if person == moment.primary or person in moment.eyes else 0.0


def _scaled(shares: Shares, factor: float) -> Shares:
    return {name: share * factor for name, share in shares.items()}
