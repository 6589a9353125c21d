"""Keeps watch over the table, and reports the objects that it places by sight."""

from concurrent.futures import Future

from nico_gaze.capture import Capture
from nico_gaze.finding.named import NamedObjects
from nico_gaze.finding.tags import TaggedObjects
from nico_gaze.finding.watch import Sight, look_at
from nico_gaze.finding.workers import Worker
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import Workspace
from nico_gaze.settings import Settings

SEARCH_NICENESS = 19


class Lookout:
    def __init__(self, workspace: Workspace, settings: Settings, is_change: bool = False) -> None:
        """`is_change` says that the pipeline has been running without a workspace."""
        self._settings = settings
        self._follower, self._searcher = Worker(settings.live), Worker(settings.live, SEARCH_NICENESS)
        self._tagged: TaggedObjects | None = None
        self._named: NamedObjects | None = None
        self._busy: Future[list[Target]] | None = None
        self._reported: list[tuple[str, list[float], float, float]] | None = []
        self._workspace = workspace
        self._relist(workspace, is_change)

    def use(self, workspace: Workspace, afresh: bool) -> None:
        """What it has found stays while that is listed, unless it is to start `afresh`."""
        if afresh or workspace.table != self._workspace.table:
            self.reset()
        self._workspace, self._reported = workspace, None
        self._busy = self._follower.submit(lambda: self._relist(workspace))  # in place of a look for the earlier list

    def reset(self) -> None:
        self._busy = None
        self._follower.submit(self._reset)

    def look(self, capture: Capture) -> None:
        """Live, it returns at once, and skips the captures that come before its last look has been reported."""
        is_free = self._busy is None or not self._settings.live
        if self._sources and is_free and (sight := Sight.of(capture, self._workspace.table)):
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

    @property
    def problems(self) -> list[Problem]:
        named = self._named
        return [Problem(Cause.NO_DETECTOR, detail=named.failure)] if named and named.failure else []

    def close(self) -> None:
        self._follower.close()
        self._searcher.close()

    @property
    def _sources(self) -> list[TaggedObjects | NamedObjects]:
        return [source for source in (self._tagged, self._named) if source]

    def _reset(self) -> None:
        for source in self._sources:
            source.reset()

    def _relist(self, workspace: Workspace, is_change: bool = True) -> list[Target]:
        tagged, named = workspace.tagged_objects if self._settings.tags else (), workspace.named_objects
        self._tagged = (self._tagged or TaggedObjects(tagged, self._settings)) if tagged else None
        self._named = (self._named or NamedObjects(named, self._settings, self._searcher, is_change)) if named else None
        if self._tagged:
            self._tagged.relist(tagged)
        if self._named:
            self._named.relist(named)
        return self._targets()

    def _look(self, sight: Sight) -> list[Target]:
        for source in self._sources:
            source.look(sight)
        watches = [watch for source in self._sources for watch in source.watches]
        look_at([watch for watch in watches if watch.is_due(sight.shot.time)], watches, sight)
        return self._targets()

    def _targets(self) -> list[Target]:
        return [target for source in self._sources for watch in source.watches if (target := watch.target)]
