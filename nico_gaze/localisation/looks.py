"""One camera's slow looks: sending them to the worker, and weighing what they find in the room against the sheet."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace

from nico_gaze.capture import Shot
from nico_gaze.finding.workers import Worker
from nico_gaze.geometry.pose import apart
from nico_gaze.localisation.estimate import Estimate, Situation, Standing
from nico_gaze.localisation.keyframes import FEWEST_FEATURES, Features, Keyframe
from nico_gaze.localisation.look import Findings, Look
from nico_gaze.localisation.room import Room
from nico_gaze.localisation.room_schedule import RoomSchedule
from nico_gaze.localisation.sheet_schedule import SheetSchedule
from nico_gaze.localisation.sheet_watch import SheetWatch
from nico_gaze.scene.workspace import SheetPlace

OVERRULED = (0.05, math.radians(3))  # metres and radians by which the sheet may differ from a right keyframe


@dataclass(frozen=True)
class Outcome:
    then: Situation
    better: Estimate  # for that moment
    knows_root: bool | None  # whether the first keyframe still shows; None if the room was not looked at
    news: Features | None  # if no keyframe serves this view well


class Looks:
    def __init__(self, stored: Sequence[Keyframe], sheet: SheetPlace | None, worker: Worker) -> None:
        self.room, self.room_schedule = Room(stored), RoomSchedule()
        self.sheet, self.sheet_schedule = SheetWatch(sheet), SheetSchedule()
        self.has_begun = self.is_placed_by_sheet = False
        self._worker = worker
        self._pending: tuple[Future[Findings], Shot, Situation, bool] | None = None

    @property
    def is_busy(self) -> bool:
        return self._pending is not None

    def start(self, look: Look, shot: Shot, situation: Situation) -> None:
        worker = self._worker if self.has_begun else Worker(live=False)  # no result comes before the lab is checked
        self._pending = worker.submit(look.make), shot, situation, look.sheet_scale is not None
        self.has_begun = True

    def cancel(self) -> None:
        """The camera's turn since that image is not known, so what it finds is of no use."""
        self._pending = None

    def collect(self) -> Outcome | None:
        if self._pending is None or not self._pending[0].done():
            return None
        future, shot, then, has_sought_sheet = self._pending
        self._pending, findings = None, future.result()
        better = self._by_room(findings, then)
        if has_sought_sheet:
            self.sheet_schedule.note(findings.sheet, shot)
            better = self._by_sheet(findings, replace(then, estimate=better))
        is_clear = findings.turn is not None and findings.turn.inliers.sum() >= FEWEST_FEATURES
        is_served = is_clear and self.room.covers(better.pose(then.reference).rotation, better.zoom)
        knows_root = self.room.is_root(findings.keyframe) if findings.features else None
        # A turning neck's pose is not exact enough for a keyframe.
        return Outcome(then, better, knows_root, None if is_served or then.blur else findings.features)

    def _by_room(self, findings: Findings, then: Situation) -> Estimate:
        if findings.keyframe and findings.turn:
            return self.room.judge(findings.keyframe, findings.turn, then)
        is_missed = findings.features is not None and self.room.expects(then.camera.rotation)
        if is_missed and then.estimate.standing is Standing.ASSUMED and not then.blur:
            return replace(then.estimate, standing=Standing.UNSURE)
        return then.estimate

    def _by_sheet(self, findings: Findings, then: Situation) -> Estimate:
        if findings.turn:
            then = replace(then, is_placed=True, has_background=True)
        better = self.sheet.judge(findings.sheet, then) if findings.sheet else None
        if better is None:
            return self._without_sheet(findings, then)
        self.is_placed_by_sheet |= better.standing.is_trusted
        distance, angle = apart(better.pose(then.reference), then.camera)
        if distance > OVERRULED[0] or angle > OVERRULED[1] or then.estimate.standing is not better.standing:
            self.room.forget_own()
            self.room_schedule.hurry()
        return better

    def _without_sheet(self, findings: Findings, then: Situation) -> Estimate:
        """It is hidden, or does not lie in a known place."""
        estimate = then.estimate
        if findings.sheet and estimate.standing is not Standing.CHECKED:
            estimate = replace(estimate, zoom=findings.sheet.zoom)  # which it shows wherever it lies
        if then.has_background or not then.kept_sheet:
            return estimate
        self.is_placed_by_sheet = False
        is_adrift = estimate.has_moved and estimate.standing is Standing.CHECKED
        return replace(estimate, standing=Standing.UNSURE) if is_adrift else estimate
