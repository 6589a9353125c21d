"""Reading a sitting's video anew, with its own times, lab and poses, and with what the behaviour told the pipeline."""

import math
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from nico_gaze import labs
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.saved_results import SavedObject, Triple
from nico_gaze.people.gaze import Identity
from nico_gaze.problems import Cause, Problem
from nico_gaze.recording.layout import SetupChange, VideoFrame
from nico_gaze.recording.playback import Moment, play_back
from nico_gaze.recording.sitting import Sitting
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.workspace import Placement, Workspace, read_workspace
from nico_gaze.settings import Settings
from nico_gaze.stages import Stages

# The models are today's. These settings are the sitting's, unless others are asked for.
KEPT_SETTINGS = ("min_probability", "switch_time", "blink_time", "tags", "tag_rate", "self_calibration", "pose_source")
SAME_PLACE = 0.001  # metres
SAME_HEAD = 0.2  # metres


class _RecordedFrames:
    """Stands in for TF."""

    def __init__(self) -> None:
        self.placements: Mapping[str, Placement] = {}

    def lookup(self, parent: str, child: str, stamp: float, max_age: float) -> Pose | None:
        return self.placements[child].pose if child in self.placements else None


class Replay:
    """Take each capture through the stages, and give its result to `follow` before the next."""

    def __init__(self, sitting: Sitting, stages: Stages) -> None:
        """A workspace or lenses that `stages` have from elsewhere stay, as when the sitting's were wrong."""
        files = sitting.lab_to_read_anew()
        self._sitting, self._stages = sitting, stages
        self._has_own_workspace = stages.workspace in (None, files.workspace and read_workspace(files.workspace))
        lens_files = [Path(lens.source).resolve() for lens in stages.rig.lenses.values()]
        self._has_own_lenses = all(path.is_relative_to(sitting.folder.resolve()) for path in lens_files)
        asked = stages.settings
        self._free_settings = [name for name in KEPT_SETTINGS if getattr(asked, name) == getattr(Settings, name)]
        self._lab = ""
        self._transforms = _RecordedFrames()
        self._told = self._code = ""
        self._workspace: Workspace | None = None  # the sitting's
        self._places: dict[str, Triple] = {}  # of its objects, as listed or reported
        self._objects: Sequence[SavedObject] | None = None
        self._moment: Moment | None = None
        stages.rig.follow(self._transforms)

    def captures(self) -> Iterator[Capture]:
        setups = deque(self._sitting.setups)
        rig, is_stereo = self._stages.rig, len(self._sitting.videos) == 2
        for moment in play_back(self._sitting):
            self._moment, line, saved = moment, moment.line, moment.saved
            while setups and setups[0].time <= line.time:
                self._set_up(setups.popleft())
            self._transforms.placements = line.frames
            self._tell(line.told)
            if saved.objects is not self._objects and saved.frame_id == rig.frame_id:
                self._objects = saved.objects
                self._report(saved.objects or ())
            yield self._as_seen(rig.capture_at(moment.tick, moment.frames, is_stereo, self._poses(line)), line)

    def follow(self, result: Result) -> None:
        """Gives the code and the profile to whoever is where their owner was."""
        assert self._moment
        line, saved = self._moment.line, self._moment.saved
        people = self._stages.people
        for then in saved.people:
            now = min(result.people, key=lambda person: math.dist(person.origin, then.origin), default=None)
            if now is None or math.dist(now.origin, then.origin) > SAME_HEAD:
                continue
            with suppress(GazeError):  # other weights have no use for the profile
                if then.participant and now.participant != then.participant:
                    people.lock(then.participant, now.id)
                elif self._code and then.identity is Identity.NO_LOCK:
                    people.lock("")
                if then.identity in (Identity.PARTICIPANT, Identity.NO_LOCK):
                    self._code = then.participant or ""
                if then.primary and line.profile:
                    people.give_profile(line.profile, now.id)

    def _as_seen(self, capture: Capture, line: VideoFrame) -> Capture:
        """The video does not show a knock from before it began, so the sitting's lab keeps its live corrections."""
        problems = [Problem(Cause.AS_RECORDED, detail=words) for words in line.problems]
        if not (self._has_own_workspace and self._has_own_lenses):
            return capture.corrected({}, problems)
        corrections = {camera: stored.correction for camera, stored in line.corrections.items()}
        return replace(capture.corrected(corrections, problems), is_localised=True)

    def _poses(self, line: VideoFrame) -> Mapping[Camera, Pose] | None:
        """None leaves them to the rig, which also says why they are missing."""
        rig = self._stages.rig
        if rig.neck and not self._has_own_workspace:
            neck = rig.neck.neck
            angles = [line.joints[name] for name in neck.joints if name in line.joints]
            return neck.camera_poses(np.array(angles)) if len(angles) == 2 else None
        if rig.pose_source == "fixed" or not line.poses:
            return None
        return {camera: placement.pose for camera, placement in line.poses.items()}

    def _set_up(self, setup: SetupChange) -> None:
        stages, recorded = self._stages, setup.made_with.get("settings", {})
        for name in self._free_settings:
            setattr(stages.settings, name, recorded.get(name, getattr(Settings, name)))
        stages.settings.check()
        if setup.lab != self._lab:
            self._lab = setup.lab
            self._use_lab(self._sitting.files(setup))

    def _use_lab(self, files: labs.LabFiles) -> None:
        rig = self._stages.rig
        lenses = read_lenses(files.camera, files.right_camera) if self._has_own_lenses else rig.lenses
        workspace = read_workspace(files.workspace) if files.workspace else None
        to_use = rig.workspace
        if workspace and workspace != self._workspace:
            self._workspace, self._objects = workspace, None
            self._places |= {thing.id: thing.position for thing in workspace.objects if not thing.frame}
            to_use = workspace if self._has_own_workspace else to_use
        if to_use is None:
            rig.lenses = lenses
        elif to_use is not rig.workspace or lenses != rig.lenses:
            self._stages.use(to_use, lenses)

    def _tell(self, target: str) -> None:
        if target != self._told:
            self._told = target
            self._stages.attention.joint.tell(target, None)
            self._stages.people.hint(target)

    def _report(self, objects: Sequence[SavedObject]) -> None:
        """What other programs reported. What the pipeline finds by itself, it finds again."""
        workspace = self._workspace
        if workspace is None:
            return
        found = {thing.id for thing in (*workspace.tagged_objects, *workspace.named_objects)}
        found |= {thing.id for thing in workspace.objects if thing.frame}
        saved = {thing.id: thing for thing in objects if found.isdisjoint({thing.id, re.sub(r"_\d+$", "", thing.id)})}
        changes = [Change(id, remove=True) for id in self._places.keys() - saved.keys()]
        changes += [
            Change(id, thing.position, thing.size, confidence=thing.confidence or 1.0)
            for id, thing in saved.items()
            if id not in self._places or math.dist(self._places[id], thing.position) > SAME_PLACE
        ]
        self._places = {id: thing.position for id, thing in saved.items()}
        self._stages.scene.report(Report(changes, lifetime=-1), 0.0)
