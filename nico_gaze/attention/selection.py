"""Turning one person's flickering probabilities into a steady answer, and into looks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.defaults import Word
from nico_gaze.perception.faces.tracker import USUAL_PERIOD
from nico_gaze.settings import Settings

Probabilities = Mapping[str | None, float]  # None is "nothing"

REOPENING = 0.15  # seconds after a blink in which rising lids pass for a look down
KEEP = 0.5  # a target stays until it falls below this share of what it takes to be chosen
RULED_OUT = 0.1  # below this share it is not named even for a moment


class State(Word):
    ON_TARGET = "on_target"
    AMBIGUOUS = "ambiguous"  # at some target, but it cannot be told which
    ELSEWHERE = "elsewhere"
    EYES_HIDDEN = "eyes_hidden"
    UNKNOWN = "unknown"  # the cameras' poses or lenses cannot be believed


@dataclass(frozen=True)
class Answer:
    state: State
    target: str | None = None


@dataclass(frozen=True)
class _Since:
    """When something began: by the images' stamps, and by a clock that runs on even if those stand still."""

    stamp: float
    clock: float


def judge(probabilities: Probabilities, min_probability: float) -> Answer:
    """What one frame says by itself."""
    leader = max(probabilities, key=probabilities.__getitem__)
    if leader is not None and probabilities[leader] >= min_probability:
        return Answer(State.ON_TARGET, leader)
    return Answer(State.ELSEWHERE if probabilities[None] >= 0.5 else State.AMBIGUOUS)


class Selector:
    """A settled answer stays through a blink and a glitch. Another replaces it after leading for `switch_time`."""

    def __init__(self, person: int, settings: Settings) -> None:
        self._person, self._settings = person, settings
        self._settled, self._settled_at = Answer(State.UNKNOWN), -math.inf
        self._doubted: _Since | None = None
        self._challenger: tuple[Answer, _Since] | None = None
        self._now = _Since(-math.inf, 0.0)
        self._period = USUAL_PERIOD
        self._opened = self._blinked = -math.inf  # by the clock: when the eyes were last open, and last in a blink
        self._hidden: _Since | None = None
        self._events: list[Event] = []
        self.answer = self._settled  # what to publish now
        self.probabilities: Probabilities = {}

    @property
    def last_seen(self) -> float:
        return self._now.stamp

    @property
    def dwell(self) -> float:
        since = self._settled_at if self.answer == self._settled or not self._doubted else self._doubted.stamp
        return self._now.stamp - since

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def see_hidden_eyes(self, stamp: float) -> None:
        self._tick(stamp)
        self._hidden = self._hidden or self._now
        if self._now.clock - self._opened <= self._settings.blink_time:
            self._blinked = self._now.clock
            self._hold()
        else:
            self._settle(Answer(State.EYES_HIDDEN), (self._doubted or self._hidden).stamp)
            self.probabilities = {}

    def see(self, probabilities: Probabilities, stamp: float) -> None:
        self._tick(stamp)
        self._opened, self._hidden = self._now.clock, None
        target, least = self._settled.target, self._settings.min_probability
        is_gone = target not in probabilities
        if self._now.clock - self._blinked <= REOPENING and not is_gone and self._settled.state != State.EYES_HIDDEN:
            self._hold()
            return

        self.probabilities = probabilities
        verdict = judge(probabilities, least)
        if verdict == self._settled or (target is not None and probabilities.get(target, -1) >= KEEP * least):
            self.answer, self._doubted, self._challenger = self._settled, None, None
        elif is_gone or self._settled.state is State.UNKNOWN:
            self._settle(verdict, stamp)
        else:
            self._challenge(verdict)

    def end(self) -> None:
        """The person can no longer be judged. Their last frame lasts as long as the one before it."""
        self._settle(Answer(State.UNKNOWN), self._doubted.stamp if self._doubted else self._now.stamp + self._period)

    def _tick(self, stamp: float) -> None:
        elapsed = stamp - self._now.stamp
        self._period = elapsed if 0 < elapsed < math.inf else USUAL_PERIOD
        self._now = _Since(stamp, self._now.clock + self._period)

    def _hold(self) -> None:
        self._challenger = None

    def _challenge(self, verdict: Answer) -> None:
        self._doubted = self._doubted or self._now
        if self._challenger is None or self._challenger[0] != verdict:
            self._challenger = verdict, self._now
        leads_since, switch_time = self._challenger[1], self._settings.switch_time
        # A slow camera's one frame stands for longer than a glitch lasts.
        if max(self._now.clock - leads_since.clock, self._period) >= switch_time:
            self._settle(verdict, leads_since.stamp)
            return
        target, undecided = self._settled.target, Answer(State.AMBIGUOUS) if verdict.target else verdict
        if target is not None and self._now.clock - self._doubted.clock >= switch_time:
            challenger = self._challenger
            self._settle(undecided, self._doubted.stamp)
            self._challenger = challenger
        elif target is None or self.probabilities[target] < RULED_OUT * self._settings.min_probability:
            self.answer = undecided
        else:
            self.answer = self._settled

    def _settle(self, answer: Answer, onset: float) -> None:
        if answer != self._settled:
            if self._settled.target is not None:
                ended = self._doubted.stamp if self._doubted else onset
                self._events.append(Event(EventKind.LOOK_ENDED, self._person, self._settled.target, ended))
            if answer.target is not None:
                self._events.append(Event(EventKind.LOOK_STARTED, self._person, answer.target, onset))
            self._settled, self._settled_at = answer, onset
        self.answer, self._doubted, self._challenger = answer, None, None
