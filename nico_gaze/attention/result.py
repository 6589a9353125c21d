"""What comes out of the pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nico_gaze.attention.events import Event
from nico_gaze.attention.selection import State
from nico_gaze.geometry.arrays import Matrix, Numbers, Vector
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.stage import Gazes
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.scene.hands import HandResult
from nico_gaze.scene.targets import NO_TARGETS, Target, Targets
from nico_gaze.scene.workspace import ROBOT


@dataclass(frozen=True)
class PersonResult(PersonGaze):
    """A person's gaze, and what it rests on."""

    state: State = State.UNKNOWN
    attended: str | None = None  # an object's id, `robot`, or None
    probability: float = 0.0  # of `attended`, or of nothing if that is None; 0 where unknown
    dwell: float = 0.0  # seconds for which the answer has been the same
    table_point: Vector | None = None
    table_covariance: Matrix | None = None
    target_point: Numbers | None = None  # on a flat target: x and y from its centre, along its own axes

    @property
    def eye_contact(self) -> bool:
        return self.attended == ROBOT


@dataclass(frozen=True)
class Result(Gazes):
    """Everything that is known about one moment."""

    people: Sequence[PersonResult]
    scene: Targets  # the objects; none unless `located`
    targets: Targets  # those, the robot, and among several people their faces
    attended: str | None  # the primary person's target, kept through a brief drop-out
    events: Sequence[Event]
    robot_target: str = ""  # what the robot itself looks at
    unnamed: Targets = NO_TARGETS  # what else is seen on the table
    hands: Sequence[HandResult] = ()  # none unless `hands` is set
    views: Sequence[CameraHeads] = ()  # what each camera saw
    durations: Mapping[str, float] = field(default_factory=dict)  # seconds in each stage

    @property
    def primary(self) -> PersonResult | None:
        return self.people[0] if self.people and self.people[0].primary else None

    @property
    def objects(self) -> list[Target]:
        return list(self.scene.each)

    def focus(self, person: PersonResult) -> Vector | None:
        """What the person looks at: the target's centre, or else the table point."""
        return person.table_point if person.attended is None else self.targets.position_of(person.attended)
