"""How well a camera's pose and lens are known."""

import math
from dataclasses import dataclass

TABLE_DISTANCE = 0.6  # metres from a camera to a typical target
MOST_BELIEVED = 0.2  # metres at that distance


@dataclass(frozen=True)
class Uncertainty:
    """The covariance of a camera's position, orientation and focal length. It is diagonal, so these are its roots."""

    position: float = 0.0  # metres
    angle: float = 0.0  # radians
    zoom: float = 0.0  # as a share of the focal length

    def __add__(self, other: "Uncertainty") -> "Uncertainty":
        """Of two independent errors together."""
        position, angle = math.hypot(self.position, other.position), math.hypot(self.angle, other.angle)
        return Uncertainty(position, angle, math.hypot(self.zoom, other.zoom))

    def rounded(self) -> "Uncertainty":
        """So that it seldom changes from one frame to the next."""
        return Uncertainty(round(self.position, 2), round(self.angle, 2), round(self.zoom, 2))

    def at(self, distance: float) -> float:
        """The standard deviation, in metres, of where a point at this distance is in the camera's frame."""
        return math.hypot(self.position, distance * self.angle, distance * self.zoom)

    @property
    def is_believed(self) -> bool:
        return self.at(TABLE_DISTANCE) <= MOST_BELIEVED


UNKNOWN = Uncertainty(angle=math.pi)
