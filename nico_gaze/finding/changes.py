"""What has changed on the table and above it since it was last searched."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation

from nico_gaze.finding.table_views import table_grid
from nico_gaze.finding.watch import Sight
from nico_gaze.geometry.arrays import Numbers

GRID = 48
HEIGHTS = (0.0, 0.15, 0.3)  # metres: the table, and where things are held
CHANGED = 40  # grey levels
FEWEST, NEWLY_SEEN = 2, 0.1  # points; and the share of the table that a turn of the neck must uncover
CALM, NEARBY = 60.0, 3  # a point is calm if for these seconds no search saw a change within these points of it


@dataclass(frozen=True)
class Changes:
    on_table: bool  # above it, people move all the time
    colours: Numbers  # of the points that have changed, at any height
    calm_colours: Numbers  # of those on the table, away from where somebody keeps leaning or fidgeting


def _colours(sight: Sight) -> Numbers:
    """By height and point: NaN out of view."""
    points = table_grid(sight.table, GRID).reshape(1, -1, 3) + np.outer(HEIGHTS, [0, 0, 1])[:, None]
    rays = sight.camera.inverse().apply(points)
    in_view = sight.shot.lens.sees(rays)
    columns, rows = sight.shot.lens.project(rays[in_view]).astype(int).T
    colours = np.full(rays.shape, np.nan)
    colours[in_view] = sight.shot.image[rows, columns]
    return colours


class ChangeDetector:
    def __init__(self) -> None:
        self._searched = self._previous = np.full((len(HEIGHTS), GRID * GRID, 3), np.nan)
        self._stirred = np.full(GRID * GRID, -np.inf)  # when a search last saw each point of the table changed

    def note_search(self, sight: Sight) -> None:
        colours = _colours(sight)
        changed = np.linalg.norm(colours[0] - self._searched[0], axis=1) > CHANGED
        self._stirred[binary_dilation(changed.reshape(GRID, GRID), iterations=NEARBY).ravel()] = sight.shot.time
        self._searched = np.where(np.isnan(colours), self._searched, colours)

    def changes(self, sight: Sight) -> Changes:
        """A hand that is still moving does not count."""
        colours = _colours(sight)
        settled = np.linalg.norm(colours - self._previous, axis=2) < CHANGED / 2
        self._previous = colours
        changed = settled & (np.linalg.norm(colours - self._searched, axis=2) > CHANGED)
        uncovered = settled & np.isnan(self._searched[..., 0])
        is_calm = sight.shot.time - self._stirred > CALM
        return Changes(
            on_table=bool(changed[0].sum() >= FEWEST or uncovered[0].mean() > NEWLY_SEEN),
            colours=colours[changed],
            calm_colours=colours[0, changed[0] & is_calm],
        )
