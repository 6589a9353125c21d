"""What can be looked at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from nico_gaze.defaults import Camera, Word
from nico_gaze.geometry.arrays import Matrix, Vector, Vectors
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import ROBOT, TableObject

Size = tuple[float, float, float]

ROBOT_HEAD_SIZE = (0.16, 0.16, 0.16)
UPRIGHT = np.eye(3)


class Kind(Word):
    OBJECT = "object"
    ROBOT = "robot"


@dataclass(frozen=True, eq=False)
class Target:
    """A box in the workspace's frame."""

    id: str
    kind: Kind
    pose: Pose  # of its centre
    size: Size  # along its own axes
    doubt: float = 0.0  # the standard deviation of its position, in metres

    @classmethod
    def of_object(cls, thing: TableObject) -> "Target":
        return cls(thing.id, Kind.OBJECT, Pose(UPRIGHT, np.array(thing.position)), thing.size)

    @classmethod
    def of_robot(cls, cameras: Mapping[Camera, Pose]) -> "Target":
        between_eyes = np.add.reduce([camera.position for camera in cameras.values()]) / len(cameras)
        return cls(ROBOT, Kind.ROBOT, Pose(UPRIGHT, between_eyes), ROBOT_HEAD_SIZE)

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

    def position_of(self, id: str) -> Vector | None:
        return self.positions[self.ids.index(id)] if id in self.ids else None


NO_TARGETS = Targets.of([])
