"""The workspace's `named_objects`: when to search for them, and which id each find gets."""

import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future

from nico_gaze.finding.changes import ChangeDetector
from nico_gaze.finding.owl import Owl, fetch_detector
from nico_gaze.finding.search import Searcher
from nico_gaze.finding.watch import Sight, Watch
from nico_gaze.finding.workers import Worker
from nico_gaze.scene.numbering import numbered_ids
from nico_gaze.scene.placing import Outline, held, standing
from nico_gaze.scene.workspace import NamedObject
from nico_gaze.settings import Settings

CHECK_PERIOD = 0.3  # seconds between two looks for a change
SHORTEST_WAIT, LONGEST_WAIT = 2.0, 16.0  # seconds between two searches; it doubles while they find nothing new


class NamedObjects:
    def __init__(self, things: Sequence[NamedObject], settings: Settings, worker: Worker) -> None:
        self._worker = worker
        self._kinds: dict[str, list[NamedObject]] = defaultdict(list)
        for thing in things:
            self._kinds[thing.looks_like or thing.clicked].append(thing)
        self._searcher = worker.submit(
            lambda: Searcher(Owl(fetch_detector(settings.object_model, settings.models)), things)
        )
        self.reset()

    def reset(self) -> None:
        self._watches: dict[str, dict[str, Watch]] = defaultdict(dict)  # by kind, and by id
        self._changes = ChangeDetector()
        self._pending: tuple[Future[dict[str, list[Outline]]], Sight] | None = None
        self._searched = self._checked = -math.inf
        self._wait = SHORTEST_WAIT

    @property
    def watches(self) -> list[Watch]:
        return [watch for watches in self._watches.values() for watch in watches.values()]

    def look(self, sight: Sight) -> None:
        if self._pending is None and self._searcher.done() and self._is_search_due(sight):
            searcher, self._searched = self._searcher.result(), sight.shot.stamp
            self._changes.note_search(sight)
            self._pending = self._worker.submit(lambda: searcher.search(sight.shot, sight.camera, sight.table)), sight
        if self._pending and self._pending[0].done():
            (search, searched), self._pending = self._pending, None
            news = [self._take(kind, outlines, searched) for kind, outlines in search.result().items()]
            self._wait = SHORTEST_WAIT if any(news) else min(2 * self._wait, LONGEST_WAIT)

    def _is_search_due(self, sight: Sight) -> bool:
        stamp = sight.shot.stamp
        if self._searched == -math.inf:
            return True
        if stamp - self._checked < CHECK_PERIOD:
            return False
        self._checked = stamp
        known = [watch.outline(sight) for watch in self.watches if watch.is_seen]
        return self._changes.has_changed(sight, known) and stamp - self._searched >= self._wait

    def _take(self, kind: str, outlines: Sequence[Outline], sight: Sight) -> bool:
        """Whether any was new. Something that is being followed keeps its id, whatever this search would call it."""
        followed = [watch.outline(sight) for watch in self.watches if watch.is_seen]
        finds = [
            (outline, place)
            for outline in outlines
            if not any(math.dist(outline.direction, other.direction) < other.radius for other in followed)
            and (place := standing(outline, sight.table) or held(outline, sight.table))
        ]
        things, watches = {thing.id: thing for thing in self._kinds[kind]}, self._watches[kind]
        first, missing = (
            self._kinds[kind][0],
            {id: one.place.position for id, one in watches.items() if not one.is_seen},
        )
        if not missing and len(outlines) <= len(watches):  # they have moved since this search began
            return False
        taken = [watch.id for watch in self.watches]
        ids = numbered_ids(first.id, [place.position for _, place in finds], missing, list(things), taken)
        for id, (outline, place) in zip(ids, finds, strict=True):
            watches[id] = Watch(id, things.get(id, first), outline, place, sight, follows=True)
        return bool(finds)
