"""The one scene: the workspace file's objects, those found by sight, and those reported while running."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from pydantic import ValidationError

from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.hands import Hand, HandResult
from nico_gaze.scene.numbering import first_id, numbered_ids
from nico_gaze.scene.placing import LARGEST, Outline, Place, box_edges, standing_or_held
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import NO_TARGETS, Kind, Target, Targets
from nico_gaze.scene.workspace import MAX_OBJECTS, ROBOT, TableObject
from nico_gaze.settings import Settings
from nico_gaze.yaml_files import first_problem

PATIENCE = 1.0  # seconds for which a report waits for its transform
MAX_WAITING = 20
MISPLACED = 0.03  # metres by which a listed position may be off


@dataclass(frozen=True)
class _Reported:
    target: Target
    received: float
    lifetime: float


class Scene:
    """A report covers the file's entry of the same id while it lasts. Reports may come from another thread."""

    def __init__(self, rig: Rig, settings: Settings) -> None:
        self._rig, self._settings = rig, settings
        self._reported: dict[str, _Reported] = {}
        self._waiting: deque[tuple[Report, float]] = deque(maxlen=MAX_WAITING)
        self._lock = threading.Lock()
        self.problems: tuple[Problem, ...] = ()  # of the newest report
        self._copied: tuple[Targets, Targets] | None = None
        self.sighted: Sequence[Target] = ()
        self.seen_hands: Sequence[Hand] = ()  # from the objects stage, for the attention stage
        self.hands: Sequence[HandResult] = ()  # from the attention stage, for the next frame's gaze stage
        self.relist()

    def relist(self) -> None:
        """Take the objects of the rig's workspace, in place of an earlier one's. What it still lists stays in sight."""
        workspace = self._rig.workspace
        listed = workspace.objects if workspace else ()
        sought = {thing.id for thing in (*workspace.tagged_objects, *workspace.named_objects)} if workspace else set()
        with self._lock:
            self._listed = {thing.id: Target.of_object(thing) for thing in listed if not thing.frame}
            self._removed: set[str] = set()  # of the listed; a hand may have moved one, so that it is sighted too
            self.attached = {thing.id: thing for thing in listed if thing.frame}
            self.sighted = [
                target
                for target in self.sighted
                if sought and (target.kind is Kind.UNNAMED or not sought.isdisjoint({target.id, first_id(target.id)}))
            ]
            self._objects: Targets | None = None
            self._unnamed = NO_TARGETS

    @property
    def objects(self) -> Targets:
        """The same value until something changes."""
        with self._lock:
            return self._gather()

    @property
    def target_names(self) -> list[str]:
        """All that a look may be said to be at, also what is listed but out of sight."""
        listed = self._rig.workspace.listed_names if self._rig.workspace else []
        return list(dict.fromkeys([*self.objects.names, *listed, ROBOT]))

    @property
    def unnamed(self) -> Targets:
        """What else is seen on the table. It draws looks, and is never named."""
        with self._lock:
            self._gather()
            return self._unnamed

    def _gather(self) -> Targets:
        if self._copied:
            self._objects, self._unnamed = self._copied
        elif self._objects is None:
            reported = {id: entry.target for id, entry in self._reported.items()}
            named = (target for target in self.sighted if target.kind is not Kind.UNNAMED)
            sighted = {target.id: target for target in named if target.id not in self._removed}
            self._objects = Targets.of((self._listed | sighted | reported).values())
            seen = [target for target in self.sighted if target.kind is Kind.UNNAMED]
            others = self._apart_from(self._objects, seen) if seen else ()
            if others != self._unnamed.each:
                self._unnamed = Targets.of(others)
        return self._objects

    def _apart_from(self, objects: Targets, seen: Sequence[Target]) -> tuple[Target, ...]:
        """A thing whose box touches an object's, give or take their doubts, may be that object, its part or shadow."""
        of_cameras = self._rig.uncertainty.position
        doubts = [thing.doubt if thing.by_sight else math.hypot(thing.doubt, of_cameras) for thing in objects.each]
        extents = np.reshape([np.abs(thing.pose.rotation) @ thing.size for thing in objects.each], (-1, 3))

        def is_apart(other: Target) -> bool:
            gaps = np.abs(objects.positions - other.position) - (extents + other.size) / 2
            return bool((np.linalg.norm(gaps.clip(0), axis=1) > MISPLACED + np.hypot(doubts, other.doubt)).all())

        return tuple(filter(is_apart, seen))

    def sight(self, targets: Sequence[Target]) -> None:
        """All that the lookout knows of now."""
        with self._lock:
            if targets is not self.sighted:
                self.sighted, self._objects = targets, None

    def copy(self, objects: Sequence[Target], unnamed: Sequence[Target]) -> None:
        """From now on it holds just these, which are those of the scene in another process."""
        with self._lock:
            self._copied = Targets.of(objects), Targets.of(unnamed)

    def report(self, report: Report, now: float) -> None:
        with self._lock:
            self._take(replace(report, stamp=report.stamp or now), now, now)

    def advance(self, now: float) -> None:
        """Drop what has expired, and place what was waiting for its transform."""
        with self._lock:
            for _ in range(len(self._waiting)):
                self._take(*self._waiting.popleft(), now)
            for thing in self.attached.values():
                self._attach(thing, now)
            # A report from the future is as stale as one from the past: time has jumped back.
            for id in [id for id, entry in self._reported.items() if abs(now - entry.received) > entry.lifetime]:
                del self._reported[id]
                self._objects = None

    def _attach(self, thing: TableObject, now: float) -> None:
        """It is no target while its frame's pose is unknown."""
        parent, earlier = self._rig.pose_of(thing.frame, now), self._listed.get(thing.id)
        target = Target.of_object(thing, parent) if parent else None
        if target and not (earlier and _is_same_pose(earlier.pose, target.pose)):
            self._listed[thing.id], self._objects = target, None
        elif earlier and not target:
            del self._listed[thing.id]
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
        kinds: dict[str, list[Target]] = defaultdict(list)
        for change in report.changes:
            self._objects = None
            try:
                if change.remove:
                    self._removed |= self._listed.keys() & {change.id}
                    for source in (self._listed, self.attached, self._reported):
                        source.pop(change.id, None)
                elif change.is_kind:
                    kinds[change.id].append(self._target_of(change, report.frame_id, pose))
                else:
                    self._keep(_Reported(self._target_of(change, report.frame_id, pose), received, lifetime))
            except GazeError as error:
                problems.append(Problem(Cause.BAD_REPORT, detail=f"object `{change.id}` ignored: {error}"))
        for kind, targets in kinds.items():
            earlier = {id: entry.target.position for id, entry in self._reported.items()}
            ids = numbered_ids(kind, [target.position for target in targets], earlier)
            with suppress(GazeError):  # past the limit
                for id, target in zip(ids, targets, strict=True):
                    self._keep(_Reported(replace(target, id=id), received, lifetime))
        self.problems = tuple(problems[-1:])

    def _keep(self, entry: _Reported) -> None:
        id = entry.target.id
        is_new = id not in self._listed and id not in self._reported
        if is_new and len(self._listed.keys() | self._reported.keys()) >= MAX_OBJECTS:
            raise GazeError(f"the limit is {MAX_OBJECTS} objects")
        self._reported[id] = entry

    def _target_of(self, change: Change, frame_id: str, pose: Pose) -> Target:
        if not 0 <= change.confidence <= 1:
            raise GazeError(f"its score is {change.confidence:g}, and must be from 0 to 1")
        position, size, doubt = pose.apply(np.array(change.position, float)), change.size, 0.0
        if change.box:
            place = self._place_box(change.box, frame_id, pose)
            position, size, doubt = place.position, place.size, place.doubt
        if (change.box or change.is_kind) and max(size) > LARGEST and change.id not in self._listed:
            raise GazeError(f"it is over {LARGEST:g} m; list it in the workspace if it is a target")
        try:
            thing = TableObject(
                id=change.id,
                position=position.tolist(),
                size=size if any(size) else TableObject.DEFAULT_SIZE,
                orientation=change.orientation or (0, 0, 0, 1),
                group=self._listed[change.id].group if change.id in self._listed else "",
            )
        except ValidationError as error:
            raise GazeError(first_problem(error)) from error
        turned = Target.of_object(thing)
        if change.orientation:
            turned = replace(turned, pose=Pose(pose.rotation @ turned.pose.rotation, position))
        by_sight = self._rig.camera_of(frame_id) is not None
        return replace(turned, doubt=doubt, by_sight=by_sight, confidence=change.confidence)

    def _place_box(self, box: Sequence[float], frame_id: str, camera: Pose) -> Place:
        name, workspace = self._rig.camera_of(frame_id), self._rig.workspace
        if name not in self._rig.seen_through or name is None or workspace is None:
            raise GazeError(f"`{frame_id}` is not the frame of one of our cameras")
        edges = self._rig.seen_through[name].unproject(box_edges(np.array(box))) @ camera.rotation.T
        if np.isfinite(edges).all() and box[2] > box[0] and box[3] > box[1]:
            outline = Outline.of(camera.position, edges)
            if place := standing_or_held(outline, workspace.table):
                return place
        raise GazeError("its box is neither on the table nor above it")


def _is_same_pose(a: Pose, b: Pose) -> bool:
    return math.dist(a.position, b.position) < 0.001 and np.abs(a.rotation - b.rotation).max() < 0.005
