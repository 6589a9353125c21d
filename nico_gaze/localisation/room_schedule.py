"""When to match an image to the keyframes."""

import math

PERIOD = 1.5  # seconds, while the camera keeps turning
IDLE_PERIOD = 20.0  # and while it is still, so that the keyframes keep up with the room
SEARCH_PERIODS = (0.2, 3.0)  # and while the room is not recognised: at first, and in the end


class RoomSchedule:
    def __init__(self) -> None:
        self.has_changed = False  # whether there is news since the last look
        self._looked_at = -math.inf
        self._searching_since: float | None = None

    def hurry(self) -> None:
        self._looked_at = -math.inf

    def is_due(self, time: float, is_searching: bool) -> bool:
        period = PERIOD if self.has_changed else IDLE_PERIOD
        if not is_searching:
            self._searching_since = None
        elif self._searching_since is None:
            self._searching_since, period = time, SEARCH_PERIODS[0]
        else:
            period = min(max((time - self._searching_since) / 4, SEARCH_PERIODS[0]), SEARCH_PERIODS[1])
        if time - self._looked_at < period:
            return False
        self._looked_at, self.has_changed = time, False
        return True
