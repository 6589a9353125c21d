"""The stages in order, wired once. A process runs all of them, or with `separate_processes` only one."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nico_gaze.attention.result import Result
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.capture import Capture, Corrections, Tick
from nico_gaze.defaults import VERSION, Camera, Word
from nico_gaze.finding.hands.finder import HandFinder
from nico_gaze.finding.lookout import Lookout
from nico_gaze.finding.named import searcher_for
from nico_gaze.geometry.lens import Lens
from nico_gaze.localisation.localiser import Localiser
from nico_gaze.people.profile import Profile
from nico_gaze.people.stage import Gazes, PeopleStage
from nico_gaze.perception.backends import open_gaze_model
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.perception.stages import FaceStage, HeadStage
from nico_gaze.problems import Problem
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import NO_TARGETS, Target, Targets
from nico_gaze.scene.workspace import Workspace
from nico_gaze.settings import Settings

LOCALISATION = "localisation"


class Stage(Word):
    OBJECTS = "objects"  # beside the others
    FACE = "face"
    HEAD_POSE = "head pose"
    GAZE = "gaze"
    ATTENTION = "attention"


@dataclass
class Work:
    """What has been made of one moment so far. Each stage takes the record before its own, and adds that."""

    tick: Tick
    now: float  # by the clock that reported objects age by
    capture: Capture | None = None
    corrections: Corrections = field(default_factory=dict)
    objects: Targets = NO_TARGETS  # the same for all stages, although another thread may report more
    unnamed: Targets = NO_TARGETS
    hands: Sequence[Hand] = ()
    faces: Sequence[CameraFaces] = ()
    heads: Sequence[CameraHeads] = ()
    gazes: Gazes | None = None
    result: Result | None = None
    problems: list[Problem] = field(default_factory=list)
    durations: dict[str, float] = field(default_factory=dict)  # seconds in each stage

    @classmethod
    def of(cls, capture: Capture) -> "Work":
        return cls(capture.tick, capture.now, capture)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.durations[name] = self.durations.get(name, 0.0) + time.perf_counter() - start


def _geometry_of(workspace: Workspace | None, lenses: Mapping[Camera, Lens]) -> tuple[object, ...]:
    """All that places the cameras' rays. The same lens in another file compares equal."""
    poses = workspace and (workspace.frame, workspace.cameras, workspace.neck, workspace.sheet)
    return poses, {camera: replace(lens, source="") for camera, lens in lenses.items()}


class Stages:
    """Joints and TF go to `rig`, and reported objects to `scene`."""

    def __init__(
        self,
        lenses: Mapping[Camera, Lens] | None = None,
        workspace: Workspace | None = None,
        settings: Settings | None = None,
        profile: Profile | None = None,
        stages: Collection[Stage] = tuple(Stage),
    ) -> None:
        """`profile` is for the first primary person."""
        self.settings = settings = settings or Settings()
        self.stages = stages
        self.frame_lock = threading.RLock()  # held from a frame's capture to its result, so that no lab changes midway
        self.rig = Rig(lenses or {}, workspace, settings)
        self.scene = Scene(self.rig, settings)
        self._localiser = Localiser(self.rig, settings.live)
        self._lookout = Lookout(workspace, settings) if workspace and Stage.OBJECTS in stages else None
        self._hand_finder = HandFinder(settings) if settings.hands and Stage.OBJECTS in stages else None
        self._found: Sequence[Target] = ()  # by the lookout
        self._moved: Sequence[Target] = ()  # by hands
        self._steps: dict[Stage, Callable[[Work], None]] = {}
        if Stage.FACE in stages:
            self._faces = FaceStage(settings, self._model.card.strip)
            self._steps[Stage.FACE] = self._find_faces
        if Stage.HEAD_POSE in stages:
            self._heads = HeadStage(settings)
            self._steps[Stage.HEAD_POSE] = self._fit_heads
        if Stage.GAZE in stages:
            self.people = PeopleStage(self._model, self.rig, settings, profile)
            self._steps[Stage.GAZE] = self._estimate_gazes
        if Stage.ATTENTION in stages:
            self.attention = AttentionStage(self.rig, settings)
            self._steps[Stage.ATTENTION] = self._attend

    @property
    def workspace(self) -> Workspace | None:
        return self.rig.workspace

    @property
    def made_with(self) -> dict[str, Any]:
        """The release, the settings and, with the gaze stage, its weights: to keep beside the results."""
        made_with: dict[str, Any] = {"nico_gaze": VERSION}
        if Stage.GAZE in self.stages:
            made_with["weights"] = f"{self.settings.chosen('gaze_model')} {self._model.fingerprint}"
        given = ((name, value) for name, value in vars(self.settings).items() if value != "")
        return made_with | {"settings": {name: str(one) if isinstance(one, Path) else one for name, one in given}}

    @cached_property
    def _model(self) -> GazeModel:
        return open_gaze_model(self.settings)

    def run(self, work: Work) -> Work:
        self._localise(work)
        work.problems += work.tick.problems
        if not self.settings.live:
            self._look_for_objects(work)
        self._fetch_reports()
        work.problems += self._lookout.problems if self._lookout else []
        self.scene.advance(work.now)
        work.objects, work.unnamed, work.hands = self.scene.objects, self.scene.unnamed, self.scene.seen_hands
        for stage, step in self._steps.items():
            with work.timing(stage.value):
                step(work)
        if work.capture and not work.capture.is_localised:
            with work.timing(LOCALISATION):
                self._localiser.learn(work.capture, work.faces)
        if self.settings.live:
            self._look_for_objects(work)  # in the pause before the next frame
        return work

    def use(self, workspace: Workspace, lenses: Mapping[Camera, Lens] | None = None) -> None:
        """Between two frames. Without `lenses`, those in use stay. What is refused leaves all as it was."""
        # Live, the detector loads beside the frames. Otherwise it is loaded first, and held for the lookout.
        needs_detector = Stage.OBJECTS in self.stages and workspace.named_objects and not self.settings.live
        _searcher = searcher_for(workspace.named_objects, self.settings) if needs_detector else None
        with self.frame_lock:
            earlier, geometry = self.workspace, _geometry_of(self.workspace, self.rig.lenses)
            if earlier and earlier.poses_digest == workspace.poses_digest and not workspace.keyframes:
                workspace = workspace.with_keyframes(earlier.keyframes)
            corrections = self.rig.corrections
            self.rig.use(workspace, lenses)
            if Stage.GAZE in self.stages and geometry[1] != _geometry_of(None, self.rig.lenses)[1]:
                self.people.forget_lenses()
            has_moved = geometry != _geometry_of(workspace, self.rig.lenses)
            if has_moved:
                self._forget_geometry()
            else:
                self.rig.adopt(corrections)  # a knock outlasts a change of the objects alone
            self.scene.relist()
            self._found = [target for target in self._found if target in self.scene.sighted]
            self._forget_hands()
            if self._lookout:
                self._lookout.use(workspace, afresh=has_moved)
            elif Stage.OBJECTS in self.stages:
                self._lookout = Lookout(workspace, self.settings, is_change=True)

    def _forget_geometry(self) -> None:
        """All that was measured through the earlier lenses and poses."""
        self._localiser.reset()
        self.rig.adopt({})
        if Stage.GAZE in self.stages:
            self.people.forget_geometry()
        if Stage.OBJECTS in self.stages:
            self.scene.sight(())

    def _forget_hands(self) -> None:
        """What hands have moved is back where its source says."""
        if Stage.ATTENTION in self.stages:
            self.attention.hands.forget()
        if self._hand_finder:
            self._hand_finder.reset()
            self.scene.seen_hands = self.scene.hands = self._moved = ()
            self.scene.sight(self._found)

    def close(self) -> None:
        """Stops the threads that a live pipeline looks at the table and the room on."""
        self._localiser.close()
        if self._lookout:
            self._lookout.close()
        if self._hand_finder:
            self._hand_finder.close()

    def _localise(self, work: Work) -> None:
        """A stage without images has been sent its corrections."""
        if work.capture and not work.capture.is_localised:
            with work.timing(LOCALISATION):
                work.capture = self._localiser.correct(work.capture)
        if work.capture:
            work.problems += work.capture.problems
            work.corrections = work.capture.poses.corrections
        self.rig.adopt(work.corrections)

    def _look_for_objects(self, work: Work) -> None:
        if self._lookout and work.capture:
            self._lookout.look(work.capture)
        if self._hand_finder and work.capture:
            self._hand_finder.look(work.capture, self.workspace, self.scene.objects)

    def _fetch_reports(self) -> None:
        """From the threads beside the frames."""
        found, moved = self._found, self._moved
        if self._lookout and (sighted := self._lookout.report()) is not None:
            self._found = sighted
        if self._hand_finder and (report := self._hand_finder.report()):
            self.scene.seen_hands = report.hands
            self._moved = moved if list(moved) == list(report.moved) else report.moved
        if found is not self._found or moved is not self._moved:
            self.scene.sight([*self._found, *self._moved])

    def _find_faces(self, work: Work) -> None:
        assert work.capture
        work.faces = self._faces.find(work.capture.shots)

    def _fit_heads(self, work: Work) -> None:
        work.heads = self._heads.fit(work.faces)

    def _estimate_gazes(self, work: Work) -> None:
        if work.capture:
            poses = work.capture.poses
        else:
            poses = self.rig.locate(work.faces, [work.tick.host_time]).corrected(work.corrections)
        work.gazes = self.people.estimate(work.tick, work.heads, poses, work.objects, work.unnamed, self.scene.hands)
        work.problems += work.gazes.problems

    def _attend(self, work: Work) -> None:
        assert work.gazes
        result = self.attention.attend(work.gazes, work.objects, work.unnamed, hands=work.hands)
        self.scene.hands = result.hands
        problems = (*work.problems, *self.scene.problems)
        work.result = replace(result, problems=problems, views=work.heads, durations=work.durations)
