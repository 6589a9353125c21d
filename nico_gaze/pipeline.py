"""The stages in order. ROS, the command line and Python all run this."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import Result
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.capture import Capture, Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.lookout import Lookout
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.profile import Profile, read_profile
from nico_gaze.people.stage import PeopleStage
from nico_gaze.perception.backends import open_gaze_model
from nico_gaze.perception.stages import FaceStage, HeadStage
from nico_gaze.scene.aiming import Aim
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import Workspace, open_workspace, read_workspace
from nico_gaze.settings import Settings

STAGES = ("face", "head pose", "gaze", "attention")


class GazePipeline:
    """A `Capture` goes in and a `Result` comes out. Joints and TF go to `rig`, and reported objects to `scene`."""

    def __init__(
        self,
        lenses: Mapping[Camera, Lens] | None = None,
        workspace: Workspace | None = None,
        settings: Settings | None = None,
        profile: Profile | None = None,
    ) -> None:
        """`profile` is for the first primary person."""
        self.settings = settings = settings or Settings()
        self.rig = Rig(lenses or {}, workspace, settings)
        self.scene = Scene(self.rig, settings)
        self._lookout = Lookout(workspace, settings, self.scene.sight) if workspace else None
        model = open_gaze_model(settings)
        self._faces = FaceStage(settings, model.card.strip)
        self._heads = HeadStage(settings)
        self.people = PeopleStage(model, self.rig, settings, profile)
        self.attention = AttentionStage(self.rig, settings)
        self._ended: list[Event] = []  # by `reset`, for the next result

    @property
    def workspace(self) -> Workspace | None:
        return self.rig.workspace

    @classmethod
    def from_files(
        cls,
        camera: str | Path | None = None,
        workspace: str | Path | None = None,
        right_camera: str | Path | None = None,
        person: str | Path | None = None,
        neck_degrees: Sequence[float] | None = None,
        **settings: Any,
    ) -> "GazePipeline":
        """`neck_degrees` are the yaw and pitch of a neck that stands still.

        `settings` are the fields of `Settings`, such as `gaze_model="synthetic"` or `switch_time=0.2`.
        """
        if unknown := settings.keys() - {setting.name for setting in fields(Settings)}:
            raise GazeError(f"`{min(unknown)}` is not a setting")
        lenses = read_lenses(camera, right_camera)
        return cls(lenses, open_workspace(workspace, neck_degrees), Settings(**settings), read_profile(person))

    def read(self, capture: Capture) -> Result:
        if self._lookout and not self.settings.live:
            self._lookout.look(capture)
        self.scene.advance(capture.now)
        objects, unnamed = self.scene.objects, self.scene.unnamed

        times = [time.perf_counter()]
        faces = self._faces.find(capture.shots)
        times.append(time.perf_counter())
        heads = self._heads.fit(faces)
        times.append(time.perf_counter())
        gazes = self.people.estimate(heads, capture.poses, objects, unnamed)
        times.append(time.perf_counter())
        result = self.attention.attend(gazes, objects, unnamed)
        times.append(time.perf_counter())
        if self._lookout and self.settings.live:
            self._lookout.look(capture)  # in the pause before the next frame

        durations = {stage: end - start for stage, (start, end) in zip(STAGES, pairwise(times), strict=True)}
        events, self._ended = [*self._ended, *result.events], []
        problems = (*capture.problems, *result.problems, *self.scene.problems)
        return replace(result, problems=problems, events=events, views=heads, durations=durations)

    def process(
        self, image: Image | None, stamp: float, right: Image | None = None, poses: Mapping[Camera, Pose] | None = None
    ) -> Result:
        """Read the gaze in a BGR image from the left camera, the right one, or both.

        `stamp` is in seconds. `poses` places the cameras of a moving head in the workspace's frame.
        """
        images = {camera: given for camera, given in zip(Camera, (image, right), strict=True) if given is not None}
        if not images or not math.isfinite(stamp):
            raise GazeError("process() needs an image and a finite stamp")
        frames = {camera: Frame(_checked(given), stamp) for camera, given in images.items()}
        return self.read(self.rig.capture(frames, poses=poses))

    def finish(self) -> list[Event]:
        """The ends of all that is still going on, for when the frames stop."""
        ended, self._ended = self._ended, []
        return ended + self.attention.finish()

    def reset(self) -> None:
        """Forget earlier frames, so that the next is treated alone. A profile goes to its primary person."""
        self._faces.reset()
        self.people.reset()
        self._ended += self.attention.finish()
        self.rig.reset()
        if self._lookout:
            self._lookout.reset()

    def look_at(self, target: str = "", keep_face: bool = False) -> Aim:
        """The neck's angles for looking at an object, at `person_<id>`, or by default at the primary person."""
        return self.attention.look_at(target, keep_face, self.scene.objects)

    def robot_looks_at(self, target: str, stamp: float | None = None) -> None:
        """For joint attention, and as a hint that people will look there too. Empty leaves it to the neck again."""
        self.attention.joint.tell(target, stamp)
        self.people.hint(target)

    def change_workspace(self, workspace: Workspace | str | Path) -> None:
        """For the next trial. Everybody keeps their id, and what has been learned about them."""
        workspace = workspace if isinstance(workspace, Workspace) else read_workspace(workspace)
        lookout = Lookout(workspace, self.settings, self.scene.sight)
        self.rig.use(workspace)
        self.close()
        self.scene.relist()
        self._lookout = lookout

    def close(self) -> None:
        """Stops the threads that a live pipeline looks for objects on."""
        if self._lookout:
            self._lookout.close()


def _checked(image: Image) -> Image:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,):
        raise GazeError("an image must be a uint8 array of rows x columns x 3, in BGR order")
    return np.ascontiguousarray(image)
