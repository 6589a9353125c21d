"""The whole pipeline, as Python and the command line call it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture, Frame
from nico_gaze.defaults import VERSION, Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.labs import lab_files
from nico_gaze.people.profile import Profile, read_profile
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.aiming import Aim
from nico_gaze.scene.workspace import Workspace, open_workspace, read_workspace
from nico_gaze.settings import Settings
from nico_gaze.stages import Stages, Work


class GazePipeline(Stages):
    """An image goes in and a `Result` comes out."""

    def __init__(
        self,
        lenses: Mapping[Camera, Lens] | None = None,
        workspace: Workspace | None = None,
        settings: Settings | None = None,
        profile: Profile | None = None,
    ) -> None:
        """`profile` is for the first primary person."""
        super().__init__(lenses, workspace, settings, profile)
        self._newest: Result | None = None
        self._ended: list[Event] = []  # by `reset`, for the next result

    @classmethod
    def from_files(
        cls,
        camera: str | Path | None = None,
        workspace: str | Path | None = None,
        right_camera: str | Path | None = None,
        person: str | Path | None = None,
        neck_degrees: Sequence[float] | None = None,
        lab: str | Path | None = None,
        **settings: Any,
    ) -> "GazePipeline":
        """`lab` is a folder that stands for `camera`, `right_camera` and `workspace`, where those are not given.

        `neck_degrees` are the yaw and pitch of a neck that stands still.
        `settings` are the fields of `Settings`, such as `gaze_model="synthetic"` or `switch_time=0.2`.
        """
        if unknown := settings.keys() - {setting.name for setting in fields(Settings)}:
            raise GazeError(f"`{min(unknown)}` is not a setting")
        files = lab_files(lab, camera, right_camera, workspace)
        lenses = read_lenses(files.camera, files.right_camera)
        return cls(
            lenses,
            open_workspace(files.workspace, neck_degrees, files.camera),
            Settings(**settings),
            read_profile(person),
        )

    @property
    def made_with(self) -> dict[str, Any]:
        """The release, the weights and the settings, to keep beside its results."""
        settings = {name: value for name, value in asdict(self.settings).items() if value != ""}
        return {
            "nico_gaze": VERSION,
            "weights": f"{self.settings.chosen('gaze_model')} {self.people.model.fingerprint}",
            "settings": {name: str(value) if isinstance(value, Path) else value for name, value in settings.items()},
        }

    def read(self, capture: Capture) -> Result:
        result = self.run(Work.of(capture)).result
        assert result
        if self._ended:
            result, self._ended = replace(result, events=[*self._ended, *result.events]), []
        self._newest = result
        return result

    def process(
        self, image: Image | None, stamp: float, right: Image | None = None, poses: Mapping[Camera, Pose] | None = None
    ) -> Result:
        """Read the gaze in a BGR image from the left camera, the right one, or both.

        `stamp` is in seconds. `poses` places the cameras of a moving head in the workspace's frame.
        A frame whose stamp is out of order is dropped: it gives the result before it again, without events.
        """
        images = {camera: given for camera, given in zip(Camera, (image, right), strict=True) if given is not None}
        if not images or not math.isfinite(stamp):
            raise GazeError("process() needs an image and a finite stamp")
        frames = {camera: Frame(self._taken(given), stamp) for camera, given in images.items()}
        if capture := self.rig.capture(frames, poses=poses):
            return self.read(capture)
        assert self._newest
        return replace(self._newest, events=(), problems=(*self._newest.problems, Problem(Cause.LATE_FRAME)))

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
        self._localiser.reset()
        if self._lookout:
            self._lookout.reset()

    def look_at(self, target: str = "", keep_face: bool = False, frame_id: str = "") -> Aim:
        """The neck's angles for looking at an object, at `person_<id>`, or by default at the primary person.

        With a `frame_id` it needs no neck, and gives the `point` to look at in that frame.
        """
        return self.attention.look_at(target, keep_face, self.scene.objects, frame_id)

    def robot_looks_at(self, target: str, stamp: float | None = None) -> None:
        """For joint attention, and as a hint that people will look there too. Empty leaves it to the neck again."""
        self.attention.joint.tell(target, stamp)
        self.people.hint(target)

    def change_workspace(self, workspace: Workspace | str | Path) -> None:
        """For the next trial. Everybody keeps their id, and what has been learned about them."""
        self.use(workspace if isinstance(workspace, Workspace) else read_workspace(workspace))

    def _taken(self, image: Image) -> Image:
        """Live, other threads read it after `process` has returned, when the caller may have filled it anew."""
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,):
            raise GazeError("an image must be a uint8 array of rows x columns x 3, in BGR order")
        return image.copy() if self.settings.live else np.ascontiguousarray(image)
