"""Who has arrived, and who has left."""

import math
from collections.abc import Iterable

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.perception.faces.tracker import MEMORY, USUAL_PERIOD


class Presence:
    def __init__(self) -> None:
        self._last_seen: dict[int, float] = {}
        self._stamp = -math.inf

    def leavers(self, ids: Iterable[int], stamp: float) -> list[Event]:
        """A slow camera is no absence, but a jump back in time is."""
        in_view = set(ids)
        return self._leave(
            id
            for id, seen in self._last_seen.items()
            if stamp < seen or (stamp - seen > MEMORY and not (id in in_view and seen == self._stamp))
        )

    def arrivals(self, ids: Iterable[int], stamp: float) -> list[Event]:
        events, self._stamp = [], stamp
        for id in ids:
            if id not in self._last_seen:
                events.append(Event(EventKind.PERSON_ARRIVED, id, "", stamp))
            self._last_seen[id] = stamp
        return events

    def finish(self) -> list[Event]:
        return self._leave(self._last_seen)

    def _leave(self, ids: Iterable[int]) -> list[Event]:
        return [Event(EventKind.PERSON_LEFT, id, "", self._last_seen.pop(id) + USUAL_PERIOD) for id in list(ids)]
