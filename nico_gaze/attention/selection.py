"""Turning one person's probabilities into a steady answer, and into looks."""

import math
from collections.abc import Container
from dataclasses import dataclass

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.defaults import Word
from nico_gaze.people.gaze import PersonGaze, Probabilities
from nico_gaze.scene.clock import USUAL_PERIOD
from nico_gaze.scene.workspace import ROBOT
from nico_gaze.settings import Settings


class State(Word):
    ON_TARGET = "on_target"
    AMBIGUOUS = "ambiguous"  # at some target, but it cannot be told which
    ELSEWHERE = "elsewhere"
    EYES_HIDDEN = "eyes_hidden"
    UNKNOWN = "unknown"  # the cameras' poses or lenses cannot be believed

    @property
    def in_words(self) -> str:
        return _STATES_IN_WORDS[self]


_STATES_IN_WORDS = {
    State.ON_TARGET: "looks at a target",
    State.AMBIGUOUS: "unclear which target",
    State.ELSEWHERE: "looks elsewhere",
    State.EYES_HIDDEN: "eyes shut or hidden",
    State.UNKNOWN: "target unknown",
}


@dataclass(frozen=True)
class Answer:
    state: State
    target: str | None = None


def _can_name(target: str | None, gaze: PersonGaze, needed: float) -> bool:
    """A head that faces the robot makes no eye contact."""
    if target is None or (target == ROBOT and not gaze.eyes_are_read):
        return False
    return gaze.probabilities.get(target, -1) >= needed


def verdict_of(gaze: PersonGaze, min_probability: float) -> Answer:
    """What one frame says by itself."""
    probabilities = gaze.probabilities
    leader = max(probabilities, key=probabilities.__getitem__)
    if _can_name(leader, gaze, min_probability):
        return Answer(State.ON_TARGET, leader)
    return Answer(State.ELSEWHERE if probabilities[None] >= 0.5 else State.AMBIGUOUS)


class Selector:
    """A settled answer stays through a blink and a glitch. Another replaces it after leading for `switch_time`."""

    def __init__(self, person: int, settings: Settings) -> None:
        self._person, self._settings = person, settings
        self._now = self._opened = -math.inf
        self._period = USUAL_PERIOD
        self._fixation = 0  # the newest that showed the settled answer
        self._settled, self._settled_at = Answer(State.UNKNOWN), self._now
        self._leader, self._leads_since = self._settled, self._now
        self._doubted: float | None = None  # the first frame that did not show the settled answer
        self._events: list[Event] = []
        self.answer = self._settled  # what to publish now
        self.probabilities: Probabilities = {}

    @property
    def last_seen(self) -> float:
        return self._now

    @property
    def dwell(self) -> float:
        """A look does not grow while the eyes are shut."""
        since = self._settled_at if self.answer == self._settled else self._first_doubt(self._settled_at)
        return (self._opened if self.answer.target else self._now) - since

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def see(self, gaze: PersonGaze, time: float, answers: Container[str | None]) -> None:
        """`answers` are all that a look can be called now."""
        if math.isfinite(self._now):
            self._period = time - self._now
        self._now = time
        if gaze.probabilities:
            self._see_look(gaze)
        else:
            self._see_shut_eyes(has_gone=self._settled.target not in answers)

    def end(self) -> None:
        """The person can no longer be judged. Their last frame lasts as long as the one before it."""
        self._settle(Answer(State.UNKNOWN), self._first_doubt(self._now + self._period))

    def _first_doubt(self, otherwise: float) -> float:
        return otherwise if self._doubted is None else self._doubted

    def _see_shut_eyes(self, has_gone: bool) -> None:
        self._doubted, self._leader = self._first_doubt(self._now), Answer(State.EYES_HIDDEN)
        # This frame stands for a whole period, in which a slow camera can miss a new look.
        shut_time = self._now + self._period - self._opened
        if has_gone or not self.probabilities or shut_time > self._settings.blink_time:
            self._settle(self._leader, self._doubted)
            self.probabilities = {}

    def _see_look(self, gaze: PersonGaze) -> None:
        target, switch_time = self._settled.target, self._settings.switch_time
        needed = max(self._settings.min_probability, *gaze.probabilities.values()) / 2
        is_possible = _can_name(target, gaze, needed)
        is_kept = is_possible and gaze.fixation.number == self._fixation
        verdict = self._settled if is_kept else verdict_of(gaze, self._settings.min_probability)
        if verdict != self._leader:
            self._leader, self._leads_since = verdict, self._onset(gaze)
        self._opened, self.probabilities = self._now, gaze.probabilities

        undecided = Answer(State.AMBIGUOUS) if verdict.target else verdict
        # A slow camera's one frame stands for longer than a glitch lasts.
        has_lasted = max(self._now - self._leads_since, self._period) >= switch_time
        is_void = self._settled.state is State.UNKNOWN or target not in gaze.probabilities
        if verdict == self._settled or has_lasted or is_void:
            self._settle(verdict, self._leads_since)
            self._fixation = gaze.fixation.number
            return
        self._doubted = self._first_doubt(self._leads_since)
        if not is_possible and target and self._opened - self._doubted >= switch_time:
            self._settle(undecided, self._doubted)
        self.answer = self._settled if is_possible else undecided

    def _onset(self, gaze: PersonGaze) -> float:
        """A look down is known a moment late, once it has proved to be no blink."""
        length = gaze.fixation.length
        is_late = self.probabilities and self._now - length > self._opened
        return self._now - length if is_late else self._now

    def _settle(self, answer: Answer, onset: float) -> None:
        if answer != self._settled:
            if self._settled.target is not None:
                ended = self._first_doubt(onset)
                self._events.append(Event(EventKind.LOOK_ENDED, self._person, self._settled.target, ended))
            if answer.target is not None:
                self._events.append(Event(EventKind.LOOK_STARTED, self._person, answer.target, onset))
            self._settled, self._settled_at = answer, onset
        self.answer, self._doubted = answer, None
