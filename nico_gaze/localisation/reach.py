"""Where a head can take a camera. A sheet that puts it anywhere else does not lie where it is thought to."""

import math

import numpy as np

from nico_gaze.geometry.pose import Pose, apart

LONGEST_LEVER = np.array([0.0, -0.12, 0.14])  # from the neck to a camera, in its optical frame; a tripod's is 0
MOST_TURN = math.radians(100)
SLACK, SLACK_A_RADIAN = 0.02, 0.06  # metres


def beyond_reach(camera: Pose, start: Pose) -> float:
    """The metres by which `camera` is from anywhere that a turn of the head from `start` would put it."""
    angle = apart(camera, start)[1]
    if angle > MOST_TURN:
        return math.inf
    way, swing = camera.position - start.position, (camera.rotation - start.rotation) @ LONGEST_LEVER
    share = np.clip(way @ swing / (swing @ swing + 1e-12), 0, 1)
    return max(math.dist(way, share * swing) - SLACK - SLACK_A_RADIAN * angle, 0.0)
