"""The gaze stage: from the heads in each camera to people in the table's frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.perception.gaze import estimate_gaze
from nico_gaze.perception.gaze_model import GazeModel
from nico_gaze.perception.head_pose import CameraHeads
from nico_gaze.perception.people import PeopleTracker, PersonGaze
from nico_gaze.perception.profile import Profile


@dataclass(frozen=True)
class GazeFrame:
    stamp: float
    frame_id: str
    located: bool  # whether `frame_id` is the workspace's; if not, it is one camera's
    cameras: Mapping[str, Pose]  # the optical frames whose pose in `frame_id` is known
    people: Sequence[PersonGaze]  # the primary person first

    @property
    def viewpoint(self) -> Pose:
        return next(iter(self.cameras.values()))


class GazeStage:
    def __init__(self, model: GazeModel, workspace_frame: str) -> None:
        if model.on_screen:
            raise GazeError(f"{model.name}: gives points on a screen; the pipeline needs a model of angles")
        self.model, self._workspace_frame = model, workspace_frame
        self._people = PeopleTracker()
        self._frame_id = ""
        self.personalise(None)

    def reset(self) -> None:
        self._people.reset()
        self._owner: int | None = None

    def personalise(self, profile: Profile | None, person: int | None = None, source: str = "the profile") -> None:
        """Correct one person's gaze for as long as they are tracked: by default, the next primary person's."""
        if profile and profile.gaze_model != self.model.fingerprint:
            raise GazeError(f"{source}: made with other gaze weights than `{self.model.name}`; calibrate again")
        self._profile, self._owner = profile, person

    @property
    def profile_lapsed(self) -> bool:
        return self._profile is not None and self._owner is not None and not self._people.remembers(self._owner)

    def estimate(self, views: Sequence[CameraHeads], poses: Mapping[str, Pose], camera_frame: str) -> GazeFrame:
        """Without a pose and a lens to believe, the results are in `camera_frame`, the first view's."""
        first = views[0].seen
        located = first.camera in poses and first.lens_trust != "assumed"
        if located:
            views = [view for view in views if view.seen.camera in poses and view.seen.lens_trust != "assumed"]
        else:
            views, poses = views[:1], {first.camera: IDENTITY}
        frame_id = self._workspace_frame if located else camera_frame
        if frame_id != self._frame_id:
            self._people.change_frame()
            self._frame_id = frame_id
        people = self._people.update(estimate_gaze(self.model, views, poses), poses, first.stamp)
        if any(view.seen.lens_trust == "contradicted" for view in views):
            people = [replace(person, calibration_fits=False) for person in people]
        self.unpersonalised = frame = GazeFrame(first.stamp, frame_id, located, poses, people)
        profile = self._profile  # a service may change it meanwhile
        if profile is None or not people:
            return frame
        self._owner = self._owner or people[0].id
        people = [profile.apply(p, frame.viewpoint) if p.id == self._owner else p for p in people]
        return replace(frame, people=people)
