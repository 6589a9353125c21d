"""When to search for the sheet."""

import math
from collections.abc import Callable

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Image
from nico_gaze.localisation.checkers import count_crossings
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.probes import Probes
from nico_gaze.localisation.sheet_sighting import SheetSighting

PERIOD = 0.7  # seconds
MOVING_PERIOD = 0.25  # seconds, while the background bridges the frames between
RETRY_PERIOD = 5.0  # seconds before the same crossings are searched again
LEAST_CROSSINGS, MORE_CROSSINGS = 16, 1.4  # that are worth a search; and times as many as were searched in vain
JUST_NOW = 1.0  # seconds
IN_PLACE = 0.5  # the share of its corners


class SheetSchedule:
    def __init__(self) -> None:
        self._probes: Probes | None = None
        self._checked_at = self._searched_at = self._seen_at = -math.inf
        self._searched = 0  # crossings

    @property
    def is_in_view(self) -> bool:
        return self._probes is not None

    def was_just_in_view(self, time: float) -> bool:
        return time - self._seen_at <= JUST_NOW

    def hurry(self) -> None:
        self._checked_at = -math.inf

    def is_due(self, image: Image, time: float, foreground: Callable[[], Foreground] | None, is_bridged: bool) -> bool:
        """Without `foreground` the pose is not known, and no cost is spared. `is_bridged` is by a background."""
        moving_period = MOVING_PERIOD if is_bridged else 0.0
        if time - self._checked_at < (moving_period if self._probes else PERIOD):
            return False
        self._checked_at = time
        if foreground is None:
            return True
        if self._probes is None:
            return self._shows_new_checkers(count_crossings(image, foreground()), time)
        if self._probes.held(image).mean() < IN_PLACE:
            return True
        self._seen_at = time
        return False

    def note(self, sighting: SheetSighting | None, shot: Shot) -> None:
        self._probes = Probes(shot.image, sighting.pixels) if sighting else None
        if sighting:
            self._seen_at, self._searched = shot.time, 0

    def _shows_new_checkers(self, crossings: int, time: float) -> bool:
        is_new = crossings > MORE_CROSSINGS * self._searched or time - self._searched_at >= RETRY_PERIOD
        if crossings < LEAST_CROSSINGS or not is_new:
            return False
        self._searched, self._searched_at = crossings, time
        return True
