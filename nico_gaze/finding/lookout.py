"""Keeps watch over the table, and tells the scene about the objects that it places by sight."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from nico_gaze.capture import Capture
from nico_gaze.finding.named import NamedObjects
from nico_gaze.finding.tags import TaggedObjects
from nico_gaze.finding.watch import Sight, look_at
from nico_gaze.finding.workers import Worker
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import Workspace
from nico_gaze.settings import Settings

SEARCH_NICENESS = 19


class Lookout:
    def __init__(self, workspace: Workspace, settings: Settings, deliver: Callable[[Sequence[Target]], None]) -> None:
        """`deliver` gets all its objects, named or not, whenever one has changed; live, from another thread."""
        self._table, self._deliver = workspace.table, deliver
        self._follower, self._searcher = Worker(settings.live), Worker(settings.live, SEARCH_NICENESS)
        self._sources: list[TaggedObjects | NamedObjects] = []
        if workspace.tagged_objects and settings.tags:
            self._sources.append(TaggedObjects(workspace.tagged_objects, settings))
        if workspace.named_objects:
            self._sources.append(NamedObjects(workspace.named_objects, settings, self._searcher))
        self._busy: Future[None] | None = None
        self._stamp = -math.inf
        self._delivered: list[tuple[str, list[float], float, float]] = []

    def reset(self) -> None:
        self._stamp = math.inf

    def look(self, capture: Capture) -> None:
        """Live, it returns at once, and skips the captures that come while it is busy."""
        if not self._sources or (self._busy and not self._busy.done()):
            return
        if self._busy:
            self._busy.result()  # so that a failure ends the run
        if sight := Sight.of(capture, self._table):
            self._busy = self._follower.submit(lambda: self._look(sight))

    def close(self) -> None:
        self._deliver = lambda _: None
        self._follower.close()
        self._searcher.close()

    def _look(self, sight: Sight) -> None:
        stamp = sight.shot.stamp
        for source in self._sources:
            if stamp < self._stamp:
                source.reset()
            source.look(sight)
        self._stamp = stamp
        watches = [watch for source in self._sources for watch in source.watches]
        look_at([watch for watch in watches if watch.is_due(stamp)], watches, sight)
        targets = [target for watch in watches if (target := watch.target)]
        summary = [(target.id, target.position.tolist(), target.doubt, target.confidence) for target in targets]
        if summary != self._delivered:
            self._delivered = summary
            self._deliver(targets)
