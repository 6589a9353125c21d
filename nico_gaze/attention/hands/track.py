"""Turning the looks at one hand into a steady answer, and into gestures that start and end."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.hands.gestures import Gestures
from nico_gaze.attention.hands.path import Path
from nico_gaze.people.gaze import Probabilities
from nico_gaze.people.ray import smoothing_step
from nico_gaze.scene.hands import Gesture, Hand, HandResult

SMOOTHING, OWNER_SMOOTHING = 0.1, 0.5  # seconds
SWITCH_TIME = 0.15  # seconds for which a new answer must lead: more than one look
MARGIN = 2.0  # times the next target's probability, since two in one line of the picture are easily confused
KEPT = 0.6  # of what a new target needs, for one that has been named

Key = TypeVar("Key")


class _Answer(NamedTuple):
    gesture: Gesture
    target: str | None


AT_REST = _Answer(Gesture.RESTING, None)


def _blend(old: Mapping[Key, float], new: Mapping[Key, float], step: float) -> dict[Key, float]:
    return {key: old.get(key, value) + step * (value - old.get(key, value)) for key, value in new.items()}


class HandTrack:
    """Looks at one hand err alike, so their probabilities are averaged, and never multiplied."""

    def __init__(self, hand: Hand, previous_look: float) -> None:
        """`previous_look` is when it was not yet there. A hand in the very first picture is answered at once."""
        self.hand, self.path, self.time = hand, Path(), previous_look
        self.owner_odds: dict[int, float] = {}
        self._gestures: Gestures = {}
        self._settled = self._leader = AT_REST
        self._leads_since = self._led_after = self._previous = previous_look
        self._started: Event | None = None

    def see(self, hand: Hand, gestures: Gestures, owner_odds: Mapping[int, float], time: float) -> None:
        step = smoothing_step(time - self.time, SMOOTHING) if self._gestures else 1.0
        names = {name for each in gestures.values() for name in each}
        self._gestures = {
            gesture: _blend(
                dict.fromkeys(names, 0.0) | dict(self._gestures.get(gesture, {})),
                {name: gestures.get(gesture, {}).get(name, 0.0) for name in names},
                step,
            )
            for gesture in Gesture
            if gesture is not Gesture.RESTING
        }
        self.owner_odds = _blend(self.owner_odds, owner_odds, smoothing_step(time - self.time, OWNER_SMOOTHING))
        self._previous, self.hand, self.time = self.time, hand, time

    def answer(self, person: int | None, min_probability: float) -> tuple[HandResult, list[Event]]:
        """After each `see`."""
        probabilities = self._probabilities()
        verdict = self._verdict(probabilities, min_probability)
        if verdict != self._leader:
            self._leader, self._leads_since, self._led_after = verdict, self.time, self._previous
        events = []
        if verdict != self._settled and self.time - self._led_after >= SWITCH_TIME:
            self._settled, events = verdict, self.end(self._leads_since)
            events += self._start(person)
        gesture, target = self._settled
        if target and probabilities.get(target, 0.0) <= KEPT * min_probability:
            target = None
        result = HandResult(**vars(self.hand), gesture=gesture, target=target, person=person)
        shown = {} if gesture is Gesture.RESTING else probabilities
        return replace(result, probability=probabilities[target], probabilities=shown), events

    def end(self, time: float) -> list[Event]:
        started, self._started = self._started, None
        if started is None:
            return []
        kind = EventKind(started.kind.replace("started", "ended"))
        return [replace(started, kind=kind, time=max(time, started.time))]

    def _start(self, person: int | None) -> list[Event]:
        gesture, target = self._settled
        if target is None:
            return []
        self._started = Event(
            EventKind(f"{gesture}_started"), person or 0, target, self._leads_since, hand=self.hand.id
        )
        return [self._started]

    def _probabilities(self) -> Probabilities:
        """That the hand means each target, by whichever gesture."""
        totals: dict[str | None, float] = defaultdict(float)
        for each in self._gestures.values():
            for name, value in each.items():
                totals[name] += value
        totals[None] = max(1 - math.fsum(value for name, value in totals.items() if name), 0.0)
        return dict(totals)

    def _verdict(self, probabilities: Probabilities, min_probability: float) -> _Answer:
        named = {name: value for name, value in probabilities.items() if name}
        leader = max(named, key=named.__getitem__, default=None)
        runner_up = max((value for name, value in named.items() if name != leader), default=0.0)
        needed = max(min_probability, MARGIN * runner_up)
        if leader and probabilities[leader] > needed * (KEPT if leader == self._settled.target else 1):
            return _Answer(max(self._gestures, key=lambda gesture: self._gestures[gesture][leader]), leader)
        shares = {gesture: sum(each.values()) for gesture, each in self._gestures.items()}
        return _Answer(max(shares, key=shares.__getitem__), None) if sum(shares.values()) > 0.5 else AT_REST
