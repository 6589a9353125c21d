"""Keeps watch over the table, and reports the objects that it places by sight."""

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
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._table = workspace.table
        self._follower, self._searcher = Worker(settings.live), Worker(settings.live, SEARCH_NICENESS)
        self._sources: list[TaggedObjects | NamedObjects] = []
        if workspace.tagged_objects and settings.tags:
            self._sources.append(TaggedObjects(workspace.tagged_objects, settings))
        if workspace.named_objects:
            self._sources.append(NamedObjects(workspace.named_objects, settings, self._searcher))
        self._busy: Future[list[Target]] | None = None
        self._reported: list[tuple[str, list[float], float, float]] = []

    def reset(self) -> None:
        self._busy = None
        for source in self._sources:
            self._follower.submit(source.reset)

    def look(self, capture: Capture) -> None:
        """Live, it returns at once, and skips the captures that come before its last look has been reported."""
        if self._sources and self._busy is None and (sight := Sight.of(capture, self._table)):
            self._busy = self._follower.submit(lambda: self._look(sight))

    def report(self) -> list[Target] | None:
        """All its objects, named or not, if one has changed. Its threads tell nobody, so a closed one is silent."""
        if self._busy is None or not self._busy.done():
            return None
        targets, self._busy = self._busy.result(), None
        summary = [(target.id, target.position.tolist(), target.doubt, target.confidence) for target in targets]
        if summary == self._reported:
            return None
        self._reported = summary
        return targets

    def close(self) -> None:
        self._follower.close()
        self._searcher.close()

    def _look(self, sight: Sight) -> list[Target]:
        for source in self._sources:
            source.look(sight)
        watches = [watch for source in self._sources for watch in source.watches]
        look_at([watch for watch in watches if watch.is_due(sight.shot.time)], watches, sight)
        return [target for watch in watches if (target := watch.target)]
