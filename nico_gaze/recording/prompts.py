"""Asking for looks at known targets. `GazeClient` uses it too, so it needs only the standard library."""

import random
import sys
from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from nico_gaze.defaults import ROBOT

LOOK_TIME = 3.0  # seconds for each prompted look
MOST_PROMPTS = 14  # unless more are asked for
CHECK_LIFE = 15 * 60.0  # seconds within which a recording must start to keep a check that was made before it


def prompts(targets: Sequence[str], count: int) -> list[str]:
    """In a random order, with none twice before each has had its turn."""
    return list(islice(cycle(random.sample(targets, len(targets))), count))


def targets_of_check(objects: Iterable[str]) -> list[str]:
    """Each object and the robot once, in a random order."""
    known = list(dict.fromkeys([*objects, ROBOT]))
    return prompts(known, min(len(known), MOST_PROMPTS))


def ask_on_terminal(target: str) -> None:
    print(f"\aPlease look at: {target}", file=sys.stderr, flush=True)
