"""The stages in order: face, head pose, gaze, attention."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.attention.stage import AttentionStage, Result
from nico_gaze.attention.workspace import Workspace, open_workspace
from nico_gaze.defaults import camera_frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import Array
from nico_gaze.geometry.lens import Lens, lens_for
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.backends import Backends
from nico_gaze.perception.gaze_stage import GazeStage
from nico_gaze.perception.head_pose import CameraHeads, estimate_head_poses
from nico_gaze.perception.profile import Profile
from nico_gaze.yaml_files import read_yaml


class GazePipeline:
    def __init__(
        self,
        lenses: Mapping[str, Lens] | None = None,
        workspace: Workspace | None = None,
        backends: Backends | None = None,
    ) -> None:
        """`lenses` has the keys `left` and `right`. A camera without one is taken for a webcam."""
        self.workspace = workspace
        self.lenses = dict(lenses or {})
        self._fixed_poses = workspace.fixed_poses if workspace else {}
        self._backends = backends = backends or Backends()
        self.gaze = GazeStage(backends.gaze_network(), workspace.frame if workspace else "")
        self._attention = AttentionStage(workspace)
        self._trackers = {"left": backends.face_tracker("left")}
        self._head = backends.head_estimator()
        self.views: list[CameraHeads] = []  # what each camera saw in the last frame
        self.objects = self._attention.objects

    @classmethod
    def from_files(
        cls,
        camera: str | Path | None = None,
        workspace: str | Path | None = None,
        right_camera: str | Path | None = None,
        person: str | Path | None = None,
        neck_degrees: Sequence[float] | None = None,
        **backends: Any,
    ) -> "GazePipeline":
        """`neck_degrees` are the yaw and pitch of a neck that stands still.

        `backends` are the fields of `Backends`, such as `gaze_model="synthetic"` or `preset="paper"`.
        """
        lenses = {name: read_lens(path) for name, path in (("left", camera), ("right", right_camera)) if path}
        pipeline = cls(lenses, open_workspace(workspace, neck_degrees), Backends(**backends))
        if person:
            pipeline.gaze.personalise(read_yaml(person, Profile), source=str(person))
        return pipeline

    def reset(self) -> None:
        """Forget earlier frames, so that the next is treated alone. A profile goes to its primary person."""
        for tracker in self._trackers.values():
            tracker.reset()
        self.gaze.reset()
        self._attention.reset()

    def lens(self, camera: str, image: Array) -> Lens:
        """The camera's lens at this image's resolution."""
        size = image.shape[1], image.shape[0]
        return lens_for(self.lenses.get(camera), size)

    def process(
        self, image: Array | None, stamp: float, right: Array | None = None, poses: Mapping[str, Pose] | None = None
    ) -> Result:
        """Read the gaze in a BGR image from the left camera, the right one, or both.

        `stamp` is in seconds. `poses` places the cameras of a moving head in the workspace's frame.
        """
        images = {name: picture for name, picture in (("left", image), ("right", right)) if picture is not None}
        if not images or not math.isfinite(stamp):
            raise GazeError("process() needs an image and a finite stamp")
        self.views = views = []
        for name, picture in images.items():
            if not isinstance(picture, np.ndarray) or picture.dtype != np.uint8 or picture.shape[2:] != (3,):
                raise GazeError("an image must be a uint8 array of rows x columns x 3, in BGR order")
            if name not in self._trackers:
                self._trackers[name] = self._backends.face_tracker(name)
            seen = self._trackers[name].track(np.ascontiguousarray(picture), self.lens(name, picture), stamp)
            views.append(estimate_head_poses(seen, self._head))
        self.objects.expire(stamp)
        poses = self._fixed_poses if poses is None else poses
        return self._attention.attend(self.gaze.estimate(views, poses, camera_frame(views[0].seen.camera)))
