"""Who the primary person is while nobody is locked: the one whose target the robot acts on."""

import math
from collections.abc import Sequence

from nico_gaze.people.life import Status
from nico_gaze.people.person import Person

NEARER, TAKEOVER_TIME = 0.75, 2.0  # somebody else must be this much nearer, for this many seconds


def nearest(people: Sequence[Person], time: float) -> Person | None:
    """What may be a picture comes last."""
    return min(people, key=lambda one: (one.life.status(time) is not Status.CONFIRMED, one.distance), default=None)


def is_hidden(person: Person, present: Sequence[Person], time: float) -> bool:
    """Whether their face is out of view for a moment, while those who were beside them are still there."""
    is_away = person.life.status(time) is Status.AWAY
    return is_away and bool(present) and all(other.id in person.companions for other in present)


class PrimaryChoice:
    """The nearest person, who stays primary until they go, prove a picture, or somebody stays clearly nearer."""

    def __init__(self) -> None:
        self.person: Person | None = None  # who was primary last
        self.is_settled = False  # not while a face that was passed over may yet prove to be a person
        self._nearer_since = math.inf

    def settle_on(self, person: Person) -> None:
        self.person, self.is_settled, self._nearer_since = person, True, math.inf

    def choose(self, present: Sequence[Person], seated: Sequence[Person], time: float) -> Person | None:
        current = self.person if self.is_settled else None
        best = nearest(seated, time)
        if current and is_hidden(current, present, time):
            return current
        if current and best and current in seated and not self._yields(current, best, time):
            return current
        if best:
            self.settle_on(best)
            self.is_settled = all(person.life.status(time) is not Status.TENTATIVE for person in seated)
        return best

    def _yields(self, current: Person, best: Person, time: float) -> bool:
        if current.life.is_picture and not best.life.is_picture:
            return True
        is_nearer = best.distance < NEARER * current.distance
        self._nearer_since = min(self._nearer_since, time) if is_nearer else math.inf
        return time - self._nearer_since >= TAKEOVER_TIME
