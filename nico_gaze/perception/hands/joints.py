"""A hand's 21 joints, in the order of Google's model."""

from itertools import pairwise

JOINTS = 21
WRIST = 0
THUMB, INDEX, MIDDLE, RING, LITTLE = FINGERS = [list(range(base, base + 4)) for base in range(1, JOINTS, 4)]
KNUCKLES = [finger[0] for finger in FINGERS[1:]]
TIPS = [finger[-1] for finger in FINGERS]
PALM = [WRIST, *KNUCKLES]
BONES = [
    *(bone for finger in FINGERS for bone in pairwise(finger)),
    *pairwise([THUMB[0], WRIST, *KNUCKLES, WRIST]),
]
