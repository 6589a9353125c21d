"""When to search for the sheet."""

import math
from collections.abc import Callable

from nico_gaze.capture import Shot
from nico_gaze.localisation.foreground import Foreground
from nico_gaze.localisation.probes import Probes
from nico_gaze.localisation.sheet_sighting import PrintDetector, SheetSighting
from nico_gaze.localisation.thumbnail import Thumbnail

PERIOD = 0.5  # seconds
MOVING_PERIOD = 0.25  # seconds, while the background bridges the frames between
SECOND_TRIES = 2  # searches after new print has come, as a hand may still have been on it
JUST_NOW = 1.0  # seconds
IN_PLACE = 0.5  # the share of its corners


class SheetSchedule:
    def __init__(self) -> None:
        self._detector = PrintDetector()
        self._probes: Probes | None = None
        self._checked_at = self._seen_at = -math.inf
        self._tries = 0

    @property
    def is_in_view(self) -> bool:
        return self._probes is not None

    def was_just_in_view(self, time: float) -> bool:
        return time - self._seen_at <= JUST_NOW

    def hurry(self) -> None:
        self._checked_at = -math.inf

    def is_due(
        self, thumbnail: Thumbnail, time: float, foreground: Callable[[], Foreground] | None, has_background: bool
    ) -> bool:
        """Without `foreground`, the camera's pose is not known, and no cost is spared."""
        if self._probes and foreground and self._probes.held(thumbnail.image).mean() >= IN_PLACE:
            self._seen_at = time
            return False
        moving_period = MOVING_PERIOD if has_background else 0.0
        if time - self._checked_at < (moving_period if self._probes else PERIOD):
            return False
        self._checked_at = time
        if self._probes or foreground is None:
            return True
        if self._detector.sees_new(thumbnail, foreground()):
            self._tries = SECOND_TRIES
        self._tries -= 1
        return self._tries >= 0

    def note(self, sighting: SheetSighting | None, shot: Shot) -> None:
        if sighting:
            self._probes, self._seen_at = Probes(shot.image, sighting.pixels), shot.time
        elif self._probes:
            self._probes, self._detector = None, PrintDetector()
