"""Who has arrived, and who has left."""

import math
from collections.abc import Iterable

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.people.life import AWAY_TIME
from nico_gaze.scene.clock import USUAL_PERIOD


class Presence:
    def __init__(self) -> None:
        self._last_seen: dict[int, float] = {}
        self._time = -math.inf

    def leavers(self, ids: Iterable[int], time: float) -> list[Event]:
        """A slow camera is no absence."""
        in_view = set(ids)
        return self._leave(
            id
            for id, seen in self._last_seen.items()
            if time - seen > AWAY_TIME and not (id in in_view and seen == self._time)
        )

    def arrivals(self, ids: Iterable[int], time: float) -> list[Event]:
        events, self._time = [], time
        for id in ids:
            if id not in self._last_seen:
                events.append(Event(EventKind.PERSON_ARRIVED, id, "", time))
            self._last_seen[id] = time
        return events

    def finish(self) -> list[Event]:
        return self._leave(self._last_seen)

    def _leave(self, ids: Iterable[int]) -> list[Event]:
        return [Event(EventKind.PERSON_LEFT, id, "", self._last_seen.pop(id) + USUAL_PERIOD) for id in list(ids)]
