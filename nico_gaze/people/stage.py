"""The people stage: from the heads in each camera to people in the table's frame."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nico_gaze.capture import CameraPoses
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.profile import Profile
from nico_gaze.people.tracker import PeopleTracker
from nico_gaze.people.turn_guard import TurnGuard
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.gaze.sighting import SMALL_FACE, sight_faces
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.problems import Cause, Problem


@dataclass(frozen=True)
class Gazes:
    """Everyone's gaze at one moment."""

    stamp: float
    frame_id: str
    located: bool  # whether `frame_id` is the workspace's; if not, it is one camera's
    cameras: Mapping[Camera, Pose]  # the optical frames whose pose in `frame_id` is known
    people: Sequence[PersonGaze]  # the primary person first
    problems: Sequence[Problem]

    @property
    def viewpoint(self) -> Pose:
        return next(iter(self.cameras.values()))


class PeopleStage:
    def __init__(self, model: GazeModel, workspace_frame: str, profile: Profile | None = None) -> None:
        """`profile` is for the first primary person."""
        if model.on_screen:
            raise GazeError(f"{model.name}: gives points on a screen; the pipeline needs a model of angles")
        self.model, self._workspace_frame = model, workspace_frame
        self._unfit_profile = profile is not None and profile.gaze_model != model.fingerprint
        self._tracker = PeopleTracker(None if self._unfit_profile else profile)
        self._turn_guard = TurnGuard()
        self._frame_id = ""

    def reset(self) -> None:
        self._tracker.reset()
        self._turn_guard = TurnGuard()

    def give_profile(self, id: int, profile: Profile | None) -> None:
        if profile and profile.gaze_model != self.model.fingerprint:
            raise GazeError(str(Problem(Cause.OTHER_WEIGHTS, detail=self.model.name)))
        self._unfit_profile = False
        self._tracker.give_profile(id, profile)

    def estimate(self, views: Sequence[CameraHeads], poses: CameraPoses) -> Gazes:
        """Without a pose and a lens to believe, the results are in the first view's own frame."""
        first = views[0].seen
        placed = [view for view in views if view.seen.camera in poses.known and view.seen.lens_trust != Trust.ASSUMED]
        has_turned = self._turn_guard.has_turned(views[0], poses.age)
        located = bool(placed) and placed[0] is views[0] and not has_turned
        if located:
            views, cameras, frame_id = placed, poses.known, self._workspace_frame
        else:
            views, cameras, frame_id = views[:1], {first.camera: IDENTITY}, first.frame_id
        if frame_id != self._frame_id:
            self._tracker.forget_places()
            self._frame_id = frame_id

        people = self._tracker.update(sight_faces(self.model, views, cameras), cameras, first.stamp)
        if any(view.seen.lens_trust is Trust.CONTRADICTED for view in views):
            people = [replace(person, calibration_fits=False) for person in people]
        return Gazes(first.stamp, frame_id, located, cameras, people, (*poses.problems, *self._problems(people)))

    def _problems(self, people: Sequence[PersonGaze]) -> Iterator[Problem]:
        if misfit := next((person for person in people if not person.calibration_fits), None):
            apart = f" (the eyes come out {1000 * misfit.eye_distance:.0f} mm apart)" if misfit.eye_distance else ""
            yield Problem(Cause.WRONG_ZOOM, detail=apart)
        if people and people[0].eye_pixels < SMALL_FACE:
            yield Problem(Cause.SMALL_FACE)
        if self._tracker.profile_lapsed:
            yield Problem(Cause.PROFILE_LAPSED)
        if self._unfit_profile:
            yield Problem(Cause.OTHER_WEIGHTS, detail=self.model.name)
