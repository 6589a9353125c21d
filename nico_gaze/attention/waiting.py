"""Waiting for somebody to look at something."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.selection import State
from nico_gaze.defaults import Word
from nico_gaze.errors import GazeError

LONGEST_FRAME = 1.0  # seconds that one result stands for
SAME_CLOCK = 1.0  # seconds by which a stamp may lag, before it is taken to be from another clock


class Outcome(Word):
    LOOKED = "looked"
    TIMED_OUT = "timed_out"  # they could be seen, and did not look
    COULD_NOT_SEE = "could_not_see"  # for most of the time


@dataclass(frozen=True)
class Waited:
    outcome: Outcome
    target: str = ""
    latency: float = 0.0  # from the start of the wait to the look's onset; 0 if they were looking already
    person: int = 0


class LookWaiter:
    def __init__(self, targets: Collection[str], start: float, dwell: float = 0, timeout: float = 0, person: int = 0):
        """No `targets` means any, no `timeout` means for ever, and no `person` means the primary one."""
        if not (0 <= dwell < math.inf and timeout >= 0):
            raise GazeError("dwell and timeout must be seconds, and not negative")
        self._targets, self._dwell, self._timeout, self._id = targets, dwell, timeout or math.inf, person
        self.start = self._updated = start
        self._visible = 0.0  # seconds
        self._unseen: list[tuple[float, float]] = []  # frames without open eyes: the time and the length of each
        self.watched: PersonResult | None = None

    def update(self, result: Result, now: float | None = None) -> Waited | None:
        """None while it waits. `now` is by the clock of `start`, where the images may have another."""
        now = result.stamp if now is None else now
        wanted = (person for person in result.people if (person.id == self._id if self._id else person.primary))
        person = self.watched = next(wanted, None)
        elapsed, self._updated = now - self._updated, now
        if person and person.state not in (State.UNKNOWN, State.EYES_HIDDEN):
            self._visible += min(max(elapsed, 0), LONGEST_FRAME)
        seen_at = result.stamp if abs(now - result.stamp) < SAME_CLOCK else now
        if person is None or not person.shows_a_look:
            self._unseen.append((seen_at, min(max(elapsed, 0), LONGEST_FRAME)))
        elif person.attended and (not self._targets or person.attended in self._targets):
            return self._looked(person, seen_at) or self.expire(now)
        return self.expire(now)

    def _looked(self, person: PersonResult, seen_at: float) -> Waited | None:
        """Time with shut eyes, or with no face, is no part of the dwell."""
        onset = max(seen_at - person.dwell, self.start)
        self._unseen = [(time, seconds) for time, seconds in self._unseen if time > onset]
        complete = onset + self._dwell + sum(seconds for _, seconds in self._unseen)
        if complete - 1e-6 <= seen_at and complete <= self.start + self._timeout:
            return Waited(Outcome.LOOKED, person.attended or "", onset - self.start, person.id)
        return None

    def expire(self, now: float) -> Waited | None:
        """Also while no results come. If the clock jumps back, the wait starts again."""
        self.start = min(self.start, now)
        if now - self.start < self._timeout:
            return None
        return Waited(Outcome.TIMED_OUT if self._visible >= self._timeout / 2 else Outcome.COULD_NOT_SEE)
