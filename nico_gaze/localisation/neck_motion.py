"""How the rig's own pose of a camera moves, by joints or by TF. Those turns are no knock."""

import math

from nico_gaze.geometry.pose import IDENTITY, Pose, apart

JITTER = (0.005, math.radians(0.4))  # metres and radians
AT_REST = 0.3  # seconds without a turn; longer than the lag
LAG = 0.2  # seconds by which joints and images may be out of step


class NeckMotion:
    def __init__(self, at_rest: Pose | None) -> None:
        self.start = at_rest  # the last pose that the rig gave
        self.is_given = self.is_turning = False
        self._was_ever_given = False
        self._speed, self._turned_at, self._time = 0.0, -math.inf, -math.inf

    @property
    def reference(self) -> Pose:
        return self.start or IDENTITY

    @property
    def blur(self) -> float:
        """The angle by which the pose may be off, only because it is moving."""
        return self._speed * LAG if self.is_turning else 0.0

    def has_turned(self, given: Pose | None, time: float) -> bool:
        last, self._time, self.is_given = self._time, time, given is not None
        self.is_turning = self.is_given and time - self._turned_at < AT_REST
        if given is None or given is self.reference:
            return False
        distance, angle = apart(given, self.reference)
        if self._was_ever_given and distance <= JITTER[0] and angle <= JITTER[1]:
            return False
        if self._was_ever_given:
            self._speed = angle / max(time - max(self._turned_at, last - AT_REST), 1e-3)
            self._turned_at, self.is_turning = time, True
        self.start, self._was_ever_given = given, True
        return True
