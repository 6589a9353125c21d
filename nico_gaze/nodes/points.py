"""Between ROS's points and arrays."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point

from nico_gaze.geometry.arrays import Vector


def point(values: Any, kind: type = Point) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def from_point(message: Any) -> Vector:
    return np.array([message.x, message.y, message.z])
