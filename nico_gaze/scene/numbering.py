"""Ids for several things of one kind: `mug`, `mug_2`, `mug_3`."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence

from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.assignment import best_pairs


def numbered_ids(
    kind: str,
    positions: Sequence[Vector],
    earlier: Mapping[str, Vector],
    own_names: Sequence[str] = (),
    taken: Sequence[str] = (),
) -> list[str]:
    """Each keeps the id of the nearest earlier one. A new one gets the first free of `own_names`, or a number."""
    theirs = [id for id in earlier if id in own_names or re.fullmatch(rf"{re.escape(kind)}(_\d+)?", id)]
    kept = best_pairs(positions, theirs, lambda position, id: math.dist(position, earlier[id]) ** 0.5, math.inf)
    names = itertools.chain(own_names or [kind], (f"{kind}_{number}" for number in itertools.count(2)))
    free = (id for id in names if id not in earlier and id not in taken)
    return [theirs[kept[index]] if index in kept else next(free) for index in range(len(positions))]


def first_id(id: str) -> str:
    """`mug` for `mug_2`."""
    stem, _, number = id.rpartition("_")
    return stem if stem and number.isdigit() else id
