"""Whether the table has changed since it was last searched, in a way that the known objects do not explain."""

from collections.abc import Sequence

import numpy as np

from nico_gaze.finding.table_views import table_grid
from nico_gaze.finding.watch import Sight
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.directions import unit
from nico_gaze.scene.placing import Outline

GRID = 48
CHANGED = 40  # grey levels
FEWEST, NEWLY_SEEN = 2, 0.1  # points; and the share of the table that a turn of the neck must uncover
REACH = 2.5  # times an object's radius, which takes in its shadow


def _colours(sight: Sight, known: Sequence[Outline]) -> tuple[Numbers, Numbers]:
    """At each point of the table: NaN out of view. And whether a known object covers it."""
    points = table_grid(sight.table, GRID).reshape(-1, 3)
    rays = sight.camera.inverse().apply(points)
    in_view = sight.shot.lens.sees(rays)
    columns, rows = sight.shot.lens.project(rays[in_view]).astype(int).T
    colours = np.full(points.shape, np.nan)
    colours[in_view] = sight.shot.image[rows, columns]
    directions, covered = unit(points - sight.camera.position), np.zeros(len(points), bool)
    for outline in known:
        covered |= directions @ outline.direction > np.cos(REACH * max(outline.half_width, outline.half_height))
    return colours, covered


class ChangeDetector:
    def __init__(self) -> None:
        self._searched = self._previous = np.full((GRID * GRID, 3), np.nan)

    def note_search(self, sight: Sight) -> None:
        colours = _colours(sight, ())[0]
        self._searched = np.where(np.isnan(colours), self._searched, colours)

    def has_changed(self, sight: Sight, known: Sequence[Outline]) -> bool:
        """A hand that is still moving does not count."""
        colours, covered = _colours(sight, known)
        settled = np.linalg.norm(colours - self._previous, axis=1) < CHANGED / 2
        changed = np.linalg.norm(colours - self._searched, axis=1) > CHANGED
        unsearched, self._previous = np.isnan(self._searched[:, 0]), colours
        return bool((settled & changed & ~covered).sum() >= FEWEST or (settled & unsearched).mean() > NEWLY_SEEN)
