"""The one scene: the workspace file's objects, those reported while running, and the robot."""

import math
import threading
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from pydantic import ValidationError

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Target, Targets
from nico_gaze.scene.workspace import MAX_OBJECTS, TableObject
from nico_gaze.settings import Settings
from nico_gaze.yaml_files import first_problem

PATIENCE = 1.0  # seconds for which a report waits for its transform
MAX_WAITING = 20


@dataclass(frozen=True)
class _Reported:
    target: Target
    received: float
    lifetime: float


class Scene:
    """A report covers the file's entry of the same id while it lasts. Reports may come from another thread."""

    def __init__(self, rig: Rig, settings: Settings) -> None:
        self._rig, self._settings = rig, settings
        listed = rig.workspace.objects if rig.workspace else ()
        self._listed = {thing.id: Target.of_object(thing) for thing in listed}
        self._reported: dict[str, _Reported] = {}
        self._waiting: deque[tuple[Report, float]] = deque(maxlen=MAX_WAITING)
        self._lock = threading.Lock()
        self._objects: Targets | None = None
        self._with_robot: tuple[Targets, Mapping[Camera, Pose], Targets] | None = None
        self.problems: tuple[Problem, ...] = ()  # of the newest report

    @property
    def objects(self) -> Targets:
        """The same value until something changes."""
        with self._lock:
            if self._objects is None:
                reported = {id: entry.target for id, entry in self._reported.items()}
                self._objects = Targets.of((self._listed | reported).values())
            return self._objects

    def targets(self, cameras: Mapping[Camera, Pose]) -> Targets:
        objects, last = self.objects, self._with_robot
        if last is None or last[0] is not objects or last[1] is not cameras:
            last = self._with_robot = objects, cameras, objects + Targets.of([Target.of_robot(cameras)])
        return last[2]

    def report(self, report: Report, now: float) -> None:
        with self._lock:
            self._take(replace(report, stamp=report.stamp or now), now, now)

    def advance(self, now: float) -> None:
        """Drop what has expired, and place what was waiting for its transform."""
        with self._lock:
            for _ in range(len(self._waiting)):
                self._take(*self._waiting.popleft(), now)
            # A report from the future is as stale as one from the past: time has jumped back.
            for id in [id for id, entry in self._reported.items() if abs(now - entry.received) > entry.lifetime]:
                del self._reported[id]
                self._objects = None

    def _take(self, report: Report, received: float, now: float) -> None:
        only_removes = all(change.remove for change in report.changes)
        pose = IDENTITY if only_removes else self._rig.pose_of(report.frame_id, report.stamp)
        if pose is not None:
            self._supersede(report)
            self._apply(report, pose, received)
        elif abs(now - received) < PATIENCE:
            self._waiting.append((report, received))
        else:
            why = f"no transform from `{report.frame_id}` to `{self._rig.frame_id}` at their stamp"
            self.problems = (Problem(Cause.BAD_REPORT, detail=f"objects ignored: {why}"),)

    def _supersede(self, report: Report) -> None:
        """A late arrival must not undo what a newer report says."""
        named = {change.id for change in report.changes}
        for index, (older, received) in enumerate(self._waiting.copy()):
            if older.stamp <= report.stamp:
                kept = [change for change in older.changes if change.id not in named]
                self._waiting[index] = replace(older, changes=kept), received

    def _apply(self, report: Report, pose: Pose, received: float) -> None:
        lifetime = report.lifetime if report.lifetime > 0 else self._settings.object_lifetime
        if report.lifetime < 0:
            lifetime = math.inf
        problems = []
        for change in report.changes:
            self._objects = None
            if change.remove:
                self._listed.pop(change.id, None)
                self._reported.pop(change.id, None)
                continue
            try:
                self._reported[change.id] = _Reported(self._target_of(change, pose), received, lifetime)
            except GazeError as error:
                problems.append(Problem(Cause.BAD_REPORT, detail=f"object `{change.id}` ignored: {error}"))
        self.problems = tuple(problems[-1:])

    def _target_of(self, change: Change, pose: Pose) -> Target:
        is_new = change.id not in self._listed and change.id not in self._reported
        if is_new and len(self._listed.keys() | self._reported.keys()) >= MAX_OBJECTS:
            raise GazeError(f"the limit is {MAX_OBJECTS} objects")
        size = change.size if any(change.size) else TableObject.DEFAULT_SIZE
        try:
            position = pose.apply(np.array(change.position, float)).tolist()
            return Target.of_object(TableObject(id=change.id, position=position, size=size))
        except ValidationError as error:
            raise GazeError(first_problem(error)) from error
