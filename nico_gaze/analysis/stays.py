"""Who is in view in saved results, from when to when."""

import math
from dataclasses import dataclass

from nico_gaze.defaults import as_name
from nico_gaze.media.saved_results import SavedFrame
from nico_gaze.people.life import AWAY_TIME

Span = tuple[float, float]  # start and end, in seconds from the first frame


@dataclass
class Stay:
    """Frames in a row that show one person in one role."""

    id: int
    code: str
    is_primary: bool
    was_locked_by_user: bool  # older releases moved a lock by themselves
    start: float
    end: float = math.inf
    unseen_since: float = math.inf  # from when their eyes stay hidden to the end

    @property
    def seen(self) -> Span:
        """Without the last moments, in which results keep a primary person who has already gone."""
        return self.start, min(max(self.unseen_since, self.end - AWAY_TIME), self.end)


class Stays:
    def __init__(self) -> None:
        self.all: list[Stay] = []  # in the order of their starts
        self._going_on: dict[tuple[int, str, bool, bool], Stay] = {}

    def add(self, frame: SavedFrame) -> None:
        # The first release names no primary person, and lists the nearest first.
        roles = [
            (one.id, as_name(one.participant or ""), place == 0 and one.primary is not False, bool(one.identity))
            for place, one in enumerate(frame.people)
        ]
        for role in self._going_on.keys() - roles:
            self._going_on.pop(role).end = frame.time
        for role, person in zip(roles, frame.people, strict=True):
            if role not in self._going_on:
                self._going_on[role] = Stay(*role, start=frame.time)
                self.all.append(self._going_on[role])
            stay = self._going_on[role]
            stay.unseen_since = math.inf if person.eyes_usable else min(stay.unseen_since, frame.time)

    def finish(self, end: float) -> list[Stay]:
        for stay in self._going_on.values():
            stay.end = end
        return self.all
