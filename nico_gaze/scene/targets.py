"""What can be looked at."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nico_gaze.defaults import Camera, Word
from nico_gaze.geometry.arrays import Matrix, Numbers, Vector, Vectors
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.scene.workspace import HEAD_SIZE, PERSON, ROBOT, TableObject

Size = tuple[float, float, float]

LEAST_MOVE = 0.05  # metres; less is a detector's jitter
UPRIGHT = np.eye(3)


class Kind(Word):
    OBJECT = "object"
    ROBOT = "robot"
    FACE = "face"
    UNNAMED = "unnamed"  # seen on the table, but none of the listed objects


@dataclass(frozen=True, eq=False)
class Target:
    """A box in the workspace's frame."""

    id: str
    kind: Kind
    pose: Pose  # of its centre
    size: Size  # along its own axes
    doubt: float = 0.0  # the standard deviation of its position, in metres
    group: str = ""  # the name that it shares with others
    by_sight: bool = False  # whether our own camera placed it, so that an error in that camera's pose cancels
    confidence: float = 1.0  # the probability that the thing in this place is what it is called

    @classmethod
    def of_object(cls, thing: TableObject, parent: Pose = IDENTITY) -> "Target":
        pose = parent @ Pose.from_quaternion(thing.position, thing.orientation)
        return cls(thing.id, Kind.OBJECT, pose, thing.size, group=thing.group)

    @classmethod
    def of_face(cls, person: int, eyes: Vector) -> "Target":
        return cls(f"{PERSON}{person}", Kind.FACE, Pose(UPRIGHT, eyes), HEAD_SIZE, doubt=0.04, by_sight=True)

    @classmethod
    def of_robot(cls, cameras: Mapping[Camera, Pose]) -> "Target":
        between_eyes = np.add.reduce([camera.position for camera in cameras.values()]) / len(cameras)
        return cls(ROBOT, Kind.ROBOT, Pose(UPRIGHT, between_eyes), HEAD_SIZE, by_sight=True)

    @property
    def name(self) -> str:
        """What a look at it is called."""
        return self.group or self.id

    @property
    def is_flat(self) -> bool:
        return self.size[2] <= min(self.size[:2]) / 5

    @property
    def position(self) -> Vector:
        return self.pose.position

    @property
    def spread(self) -> Matrix:
        """The covariance of the point on it that somebody looks at."""
        axes = self.pose.rotation * np.divide(self.size, 4)
        return axes @ axes.T + self.doubt**2 * UPRIGHT


@dataclass(frozen=True, eq=False)
class Targets:
    """Some targets, and their numbers stacked once, so that a frame costs little however many they are."""

    each: tuple[Target, ...]
    ids: tuple[str, ...]
    positions: Vectors
    spreads: Matrix

    @classmethod
    def of(cls, targets: Iterable[Target]) -> "Targets":
        each = tuple(targets)
        return cls(
            each,
            tuple(target.id for target in each),
            np.reshape([target.position for target in each], (-1, 3)),
            np.reshape([target.spread for target in each], (-1, 3, 3)),
        )

    def __add__(self, other: "Targets") -> "Targets":
        return Targets(
            self.each + other.each,
            self.ids + other.ids,
            np.concatenate([self.positions, other.positions]),
            np.concatenate([self.spreads, other.spreads]),
        )

    def with_faces(self, faces: Mapping[int, Vector]) -> "Targets":
        return self + Targets.of(Target.of_face(*face) for face in faces.items()) if faces else self

    @cached_property
    def answers(self) -> set[str | None]:
        """All that a look can be called. None is "nothing"."""
        return {name or None for name in self.names} | {None}

    @cached_property
    def confidences(self) -> Numbers:
        return np.array([target.confidence * (target.kind is not Kind.UNNAMED) for target in self.each])

    @cached_property
    def are_things(self) -> Numbers:
        """Which of them a hand can take hold of."""
        return np.array([target.kind in (Kind.OBJECT, Kind.UNNAMED) for target in self.each])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple([target.group or target.id for target in self.each])

    @cached_property
    def _leeways(self) -> Numbers:
        """How far each may be from where it was, and not have moved: squared."""
        return np.maximum(2 * np.einsum("nii->n", self.spreads), LEAST_MOVE**2)

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        """Unnamed things share the empty id."""
        indices = defaultdict(list)
        for index, id in enumerate(self.ids):
            indices[id].append(index)
        return dict(indices)

    def lie_as(self, earlier: "Targets") -> bool:
        """Whether none has come, gone or moved."""
        if self is earlier or self.ids != earlier.ids:
            return self is earlier
        return bool((np.square(self.positions - earlier.positions).sum(1) <= earlier._leeways).all())

    def index_at(self, id: str, position: Vector, otherwise: int) -> int:
        """Of the target with this id, if it has not moved from `position`."""
        near = (i for i in self._by_id.get(id, ()) if math.dist(self.positions[i], position) ** 2 <= self._leeways[i])
        return next(near, otherwise)

    def named(self, name: str) -> list[int]:
        """The indices of one target, or of a group's."""
        return [index for index, own in enumerate(self.names) if name and own == name]

    def position_of(self, name: str) -> Vector | None:
        members = self.named(name)
        return self.positions[members].mean(0) if members else None

    def by_name(self, probabilities: Numbers) -> dict[str | None, float]:
        """From one for each target. What they leave over is for "nothing".

        A group's is the sum of its members'. An unsure name's remainder, and an unnamed thing's, go to "nothing".
        """
        values = (probabilities * self.confidences).tolist()
        named: dict[str | None, float] = dict(zip(self.names, values, strict=True))
        if len(named) < len(values):
            named = dict.fromkeys(named, 0.0)
            for name, value in zip(self.names, values, strict=True):
                named[name] += value
        named.pop("", None)
        named[None] = max(1 - sum(values), 0.0)
        return named


NO_TARGETS = Targets.of([])
