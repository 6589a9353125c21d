"""The attention stage: from gaze rays to table points, targets and events."""

import math
from collections.abc import Iterable

from nico_gaze.attention.events import Event
from nico_gaze.attention.likelihood import target_probabilities
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.selection import Selector
from nico_gaze.attention.table import project_on_table
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.stage import Gazes
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.scene.workspace import Table
from nico_gaze.settings import Settings

GRACE = 0.3  # seconds for which a person who drops out of view keeps their target
LONGEST_PERIOD = 2.0  # seconds between two frames, beyond which a look does not go on


class AttentionStage:
    def __init__(self, scene: Scene, table: Table | None, settings: Settings) -> None:
        self._scene, self._table, self._settings = scene, table, settings
        self._selectors: dict[int, Selector] = {}
        self._primary: int | None = None
        self._stamp = -math.inf

    def finish(self) -> list[Event]:
        """End every look, and start afresh."""
        self._primary = None
        return self._end(list(self._selectors))

    def attend(self, gazes: Gazes) -> Result:
        table = self._table if gazes.located else None
        targets = self._scene.targets(gazes.cameras) if table else NO_TARGETS
        events = self._end(self._lapsed(gazes))
        self._stamp = gazes.stamp

        people = []
        for gaze in gazes.people:
            if table and gaze.calibration_fits:
                people.append(self._attend_person(gaze, targets, table))
                events += self._selectors[gaze.id].take_events()
            else:
                people.append(PersonResult(**vars(gaze)))
        if people:
            self._primary = people[0].id
        attended = self._selectors[self._primary].answer.target if self._primary in self._selectors else None
        problems = (*gazes.problems, *self._scene.problems)
        return Result(
            gazes.stamp, gazes.frame_id, gazes.located, gazes.cameras, people, problems, targets, attended, events
        )

    def _lapsed(self, gazes: Gazes) -> list[int]:
        """The people whose looks cannot go on."""
        if not gazes.located or not 0 <= gazes.stamp - self._stamp <= LONGEST_PERIOD:
            return list(self._selectors)
        fits = {gaze.id: gaze.calibration_fits for gaze in gazes.people}

        def goes_on(id: int, last_seen: float) -> bool:
            if id in fits and last_seen == self._stamp:  # a slow camera is no drop-out
                return fits[id]
            return fits.get(id, True) and gazes.stamp - last_seen <= GRACE

        return [id for id, selector in self._selectors.items() if not goes_on(id, selector.last_seen)]

    def _end(self, ids: Iterable[int]) -> list[Event]:
        events = []
        for id in ids:
            selector = self._selectors.pop(id)
            selector.end()
            events += selector.take_events()
        return events

    def _attend_person(self, gaze: PersonGaze, targets: Targets, table: Table) -> PersonResult:
        if gaze.id not in self._selectors:
            self._selectors[gaze.id] = Selector(gaze.id, self._settings)
        selector = self._selectors[gaze.id]
        point, covariance = None, None
        if gaze.eyes_usable:
            probabilities = target_probabilities(gaze, targets).tolist()
            selector.see(dict(zip((*targets.ids, None), probabilities, strict=True)), self._stamp)
            point, covariance = project_on_table(gaze, table)
        else:
            selector.see_hidden_eyes(self._stamp)
        return PersonResult(
            **vars(gaze),
            state=selector.answer.state,
            attended=selector.answer.target,
            probability=selector.probabilities.get(selector.answer.target, 0.0),
            probabilities=selector.probabilities,
            dwell=selector.dwell,
            table_point=point,
            table_covariance=covariance,
        )
