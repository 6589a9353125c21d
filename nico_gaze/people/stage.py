"""The people stage: from the heads in each camera to people in the table's frame."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nico_gaze.capture import CameraPoses, Corrections, Tick
from nico_gaze.defaults import Camera, as_name
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.life import Status
from nico_gaze.people.observer import Observer
from nico_gaze.people.person import Person
from nico_gaze.people.profile import Profile
from nico_gaze.people.roster import Roster
from nico_gaze.people.stereo import match_faces
from nico_gaze.people.surroundings import NOWHERE, Surroundings
from nico_gaze.people.tracker import PeopleTracker
from nico_gaze.people.verdict import Verdict
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.gaze.sighting import SMALL_FACE, sight_faces
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.hands import HandResult
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.settings import Settings, check_eye_distance


@dataclass(frozen=True)
class Gazes:
    """Everyone's gaze at one moment."""

    tick: Tick
    frame_id: str
    located: bool  # whether `frame_id` is the workspace's; if not, it is one camera's
    cameras: Mapping[Camera, Pose]  # the optical frames whose pose in `frame_id` is known
    people: Sequence[PersonGaze]  # the primary person first
    problems: Sequence[Problem]
    corrections: Corrections = field(default_factory=dict, kw_only=True)  # by sight; `cameras` already have them

    @property
    def stamp(self) -> float:
        return self.tick.stamp

    @property
    def time(self) -> float:
        return self.tick.time

    @property
    def host_time(self) -> float:
        return self.tick.host_time

    @property
    def has_jumped(self) -> bool:
        return self.tick.has_jumped

    @property
    def viewpoint(self) -> Pose:
        return next(iter(self.cameras.values()))

    @property
    def primary(self) -> PersonGaze | None:
        """None while nobody is in the seat, or the participant is away."""
        return self.people[0] if self.people and self.people[0].primary else None


class PeopleStage:
    """Its methods may be called from another thread than the frames'. Without an `id`, they mean the primary person."""

    def __init__(self, model: GazeModel, rig: Rig, settings: Settings, profile: Profile | None = None) -> None:
        """`profile` is for the first primary person."""
        if model.on_screen:
            raise GazeError(f"{model.name}: gives points on a screen; the pipeline needs a model of angles")
        self.model, self._rig, self._settings = model, rig, settings
        self._unfit_profile = profile is not None and profile.gaze_model != model.fingerprint
        self._profile = None if self._unfit_profile else profile
        self._tracker = PeopleTracker(keeps_history=settings.second_pass)
        self._lock = threading.RLock()
        self._placed_in = "", True  # the frame of the last results, and whether their pose was believed
        self.observers: dict[int, Observer] = {}  # of everyone so far, for a second pass
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self._tracker.reset()
            self.roster = Roster(self._tracker, self._profile, self._settings)
            self._verdict = Verdict()
            self._time = -math.inf

    def forget_geometry(self) -> None:
        """For other lenses or poses. Who is who, the lock and the profiles stay."""
        with self._lock:
            self._tracker.forget_places()
            self._verdict = Verdict()

    def forget_lenses(self) -> None:
        with self._lock:
            for person in self._tracker.known:
                person.observer.forget_looks()
                person.size.forget_measurements()

    def give_profile(self, profile: Profile | None, id: int = 0) -> None:
        """It replaces what was learned about them. Other people's stay as they are."""
        if profile and profile.gaze_model != self.model.fingerprint:
            raise GazeError(str(Problem(Cause.OTHER_WEIGHTS, detail=self.model.name)))
        with self._lock:
            person = self.person(id)
            if not (id or self.roster.participant.locked) and person.life.status(self._time) is Status.GONE:
                raise GazeError("nobody is in view")
            self._unfit_profile = False
            person.take_profile(profile)

    def profile(self, id: int = 0) -> Profile:
        """All that has been learned about them, to store and give back."""
        with self._lock:
            return self.person(id).profile(self.model.fingerprint)

    def profile_of_recording(self) -> Profile:
        """That of the participant, or else of the first primary person who was not just passing."""
        with self._lock:
            return self.roster.participant.of_recording().profile(self.model.fingerprint)

    def prompt(self, target: str, id: int = 0) -> None:
        """They were asked to look at `target`, and do so now."""
        with self._lock:
            self.person(id).observer.prompt(as_name(target), self._time)

    def hint(self, target: str) -> None:
        """The robot has just named `target`, so anybody is likely to look at it."""
        with self._lock:
            for person in self._tracker.known:
                person.observer.hint(as_name(target), self._time)

    def lock(self, code: str, id: int = 0, eye_distance: float = 0.0) -> int:
        """Make them the participant, whose results carry `code`, and give their id. An empty code ends that."""
        check_eye_distance(eye_distance)
        with self._lock:
            if code := as_name(code):
                person = self.roster.lock(code, id)
            else:
                self.roster.participant.unlock()
                if not (id or eye_distance or self.roster.participant.person):
                    return 0
                person = self.person(id)
            if eye_distance:
                person.take_eye_distance(eye_distance)
            return person.id

    def confirm(self, id: int = 0) -> int:
        """The unconfirmed person in view is the participant, and gets back their id, code and profile."""
        with self._lock:
            return self.roster.confirm(id).id

    def person(self, id: int = 0) -> Person:
        return self.roster.person(id)

    def estimate(
        self,
        tick: Tick,
        views: Sequence[CameraHeads],
        poses: CameraPoses,
        objects: Targets = NO_TARGETS,
        unnamed: Targets = NO_TARGETS,
        hands: Sequence[HandResult] = (),
    ) -> Gazes:
        """Without a pose and a lens to believe, the results are in the first view's own frame."""
        first = views[0].seen
        placed = [view for view in views if view.seen.camera in poses.known and view.seen.lens_trust != Trust.ASSUMED]
        believed = [view for view in placed if poses.is_believed(view.seen.camera)]
        located = bool(placed) and placed[0] is views[0]
        is_believed = bool(believed) or not located
        if located:
            views, cameras, frame_id = believed or placed[:1], poses.known, self._rig.frame_id
        else:
            views, cameras, frame_id = views[:1], {first.camera: IDENTITY}, first.frame_id
        faces = match_faces(sight_faces(self.model, views, cameras))

        with self._lock:
            if (frame_id, is_believed) != self._placed_in or tick.has_jumped:
                self._tracker.forget_places()
            self._placed_in, self._time = (frame_id, is_believed), tick.time
            self.roster.join_the_recognised(faces)
            self._verdict.begin(tick.time, located, is_believed)
            present = self._tracker.update(faces, cameras, tick.time, self._verdict)
            problems = [*poses.problems, *self._verdict.problems]
            around = Surroundings.of(self._rig, cameras, objects, poses.corrections) if located else NOWHERE
            seat = self._rig.workspace.seat if self._rig.workspace and located else None
            in_order = self.roster.update(present, seat, tick.time)
            problems += self.roster.problems(in_order)
            people = self._judge(in_order, around, unnamed, hands)
        if people and people[0].eye_pixels < SMALL_FACE:
            problems.append(Problem(Cause.SMALL_FACE))
        if self._unfit_profile:
            problems.append(Problem(Cause.OTHER_WEIGHTS, detail=self.model.name))
        return Gazes(tick, frame_id, located, cameras, people, problems, corrections=poses.corrections)

    def _judge(
        self, people: Mapping[Person, PersonGaze], around: Surroundings, unnamed: Targets, hands: Sequence[HandResult]
    ) -> list[PersonGaze]:
        learns, judged = self._settings.self_calibration, []
        for person, gaze in people.items():
            if self._settings.second_pass:
                self.observers[person.id] = person.observer
            theirs = around.for_person(person.id, people.values(), unnamed, hands)
            judged.append(person.observer.judge(gaze, person.camera, theirs, self._time, learns))
        return judged
