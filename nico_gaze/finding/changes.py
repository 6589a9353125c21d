"""What has changed on the table since it was last searched."""

import numpy as np

from nico_gaze.finding.table_views import table_grid
from nico_gaze.finding.watch import Sight
from nico_gaze.geometry.arrays import Numbers

GRID = 48
CHANGED = 40  # grey levels
FEWEST, NEWLY_SEEN = 2, 0.1  # points; and the share of the table that a turn of the neck must uncover


def _colours(sight: Sight) -> Numbers:
    """At each point of the table: NaN out of view."""
    rays = sight.camera.inverse().apply(table_grid(sight.table, GRID).reshape(-1, 3))
    in_view = sight.shot.lens.sees(rays)
    columns, rows = sight.shot.lens.project(rays[in_view]).astype(int).T
    colours = np.full(rays.shape, np.nan)
    colours[in_view] = sight.shot.image[rows, columns]
    return colours


class ChangeDetector:
    def __init__(self) -> None:
        self._searched = self._previous = np.full((GRID * GRID, 3), np.nan)

    def note_search(self, sight: Sight) -> None:
        colours = _colours(sight)
        self._searched = np.where(np.isnan(colours), self._searched, colours)

    def new_colours(self, sight: Sight) -> Numbers:
        """Of the points that have changed or come into view. A hand that is still moving does not count."""
        colours = _colours(sight)
        settled = np.linalg.norm(colours - self._previous, axis=1) < CHANGED / 2
        self._previous = colours
        changed = settled & (np.linalg.norm(colours - self._searched, axis=1) > CHANGED)
        uncovered = settled & np.isnan(self._searched[:, 0])
        is_enough = changed.sum() >= FEWEST or uncovered.mean() > NEWLY_SEEN
        return colours[(changed | uncovered) & is_enough]
