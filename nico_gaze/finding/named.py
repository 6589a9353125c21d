"""When to search the table for the workspace's `named_objects`."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from nico_gaze.errors import GazeError
from nico_gaze.finding.changes import ChangeDetector
from nico_gaze.finding.inventory import Inventory, Snapshot
from nico_gaze.finding.owl import open_detector
from nico_gaze.finding.search import Find, Searcher
from nico_gaze.finding.watch import Sight, Watch
from nico_gaze.finding.workers import Worker
from nico_gaze.scene.workspace import NamedObject
from nico_gaze.settings import Settings

CHECK_PERIOD = 0.15  # seconds between two looks for a change
SHORTEST_WAIT, LONGEST_WAIT = 2.0, 16.0  # seconds between two searches; it doubles while they find nothing new


def searcher_for(things: Sequence[NamedObject], settings: Settings) -> Searcher:
    """It may take minutes, and raises whatever would keep these things from being searched for."""
    return Searcher(open_detector(settings.object_model, settings.models), things)


class NamedObjects:
    def __init__(self, things: Sequence[NamedObject], settings: Settings, worker: Worker, is_change: bool) -> None:
        """A detector that fails at the start ends the run. After a change of workspace, it is a `failure`."""
        self._is_change, self.failure = is_change, ""
        self._things, self._settings, self._worker = things, settings, worker
        self._searcher = worker.submit(lambda: searcher_for(things, settings))
        self.reset()

    def relist(self, things: Sequence[NamedObject]) -> None:
        """What has been found stays, if it is still listed."""
        if things == self._things and not self.failure:
            return
        self._things, self._is_change, self.failure = things, True, ""

        def succeed(_earlier: Future[Searcher]) -> Searcher:
            """The earlier searcher keeps the detector loaded until the new one has it."""
            return searcher_for(things, self._settings)

        self._searcher = self._worker.submit(partial(succeed, self._searcher))
        self._inventory.relist(things)
        self._search_afresh()

    def reset(self) -> None:
        self._inventory = Inventory(self._things)
        self._search_afresh()

    def _search_afresh(self) -> None:
        self._changes = ChangeDetector()
        self._pending: tuple[Future[list[Find]], Snapshot] | None = None
        self._searched = self._hurried = self._checked = -math.inf
        self._wait = SHORTEST_WAIT

    @property
    def watches(self) -> list[Watch]:
        return self._inventory.watches

    def look(self, sight: Sight) -> None:
        if self._is_change and self._searcher.done() and isinstance(error := self._searcher.exception(), GazeError):
            self.failure = str(error)
            return
        if self._pending is None and self._searcher.done() and self._is_search_due(sight):
            searcher, self._searched = self._searcher.result(), sight.shot.time
            self._changes.note_search(sight)
            snapshot = self._inventory.snapshot(sight)
            search = self._worker.submit(lambda: searcher.search(sight.shot, sight.camera, sight.table))
            self._pending = search, snapshot
        if self._pending and self._pending[0].done():
            (search, snapshot), self._pending = self._pending, None
            has_news = self._inventory.take(search.result(), snapshot)
            self._wait = SHORTEST_WAIT if has_news else min(2 * self._wait, LONGEST_WAIT)

    def _is_search_due(self, sight: Sight) -> bool:
        time = sight.shot.time
        if self._searched == -math.inf:
            return True
        if time - self._checked < CHECK_PERIOD:
            return False
        self._checked = time
        changes = self._changes.changes(sight)
        named = [watch for watch in self.watches if watch.id]
        if any(watch.disturbed > self._searched for watch in named):
            self._wait = SHORTEST_WAIT
        # Somebody who keeps moving at the table's edge lengthens the wait, but not for an object that is put down.
        is_missing = sum(watch.is_seen for watch in named) < len(self._things)
        wait = SHORTEST_WAIT if is_missing and len(changes.calm_colours) else self._wait
        if changes.on_table and time - self._searched >= wait:
            return True
        # An object that may have turned up need not wait. After one false alarm, only the calm places count.
        for watch in named:
            if watch.awaits_search(time, changes.colours if watch.disturbed > self._hurried else changes.calm_colours):
                self._hurried = time
                return True
        return False
