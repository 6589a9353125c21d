"""Who the primary person is: the one whose target the robot acts on."""

import math
from collections.abc import Collection

from nico_gaze.people.person import Person
from nico_gaze.scene.workspace import Seat

MEMORY = 2.0
NEARER, TAKEOVER_TIME = 0.75, 2.0  # somebody else must be this much nearer, for this many seconds


class PrimaryChoice:
    def __init__(self) -> None:
        self.person: Person | None = None
        self.is_locked = False
        self._bystanders: set[int] = set()  # who has been seen beside them
        self._nearer_since = math.inf

    def lock(self, person: Person | None) -> None:
        self.person, self.is_locked = person or self.person, person is not None

    def choose(self, present: Collection[Person], seat: Seat | None, time: float) -> Person | None:
        """It may be somebody whose face is hidden for a moment, so that no bystander stands in for them."""
        current = self.person
        candidates = [person for person in present if seat is None or seat.holds(person.last.origin)]
        best = min(candidates, key=lambda person: (not person.is_credible, person.distance), default=None)
        if current in present:
            self._bystanders.update(person.id for person in present)
            if self.is_locked or (current in candidates and not self._yields(current, best, time)):
                return current
        elif current and time - current.last_seen < MEMORY and present and self._are_bystanders(present):
            return current
        if self.is_locked and current not in present:
            return None
        if best and best is not current:
            self.person, self._bystanders = best, {person.id for person in present}
            self._nearer_since = math.inf
        return best

    def _are_bystanders(self, present: Collection[Person]) -> bool:
        return all(person.id in self._bystanders for person in present)

    def _yields(self, current: Person, best: Person | None, time: float) -> bool:
        if best and best.is_credible and not current.is_credible:
            return True
        is_nearer = best is not None and best.distance < NEARER * current.distance
        self._nearer_since = min(self._nearer_since, time) if is_nearer else math.inf
        return time - self._nearer_since >= TAKEOVER_TIME
