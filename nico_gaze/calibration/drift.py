"""How far the cameras are from where a lab has them, by a look at the sheet."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.calibration.lens import first_guess
from nico_gaze.calibration.lens_priors import ANY_ZOOM, known_prior
from nico_gaze.calibration.sheet_fit import CURL, fit_views
from nico_gaze.calibration.sheet_views import (
    LAY_IT,
    NECK_REACH,
    SheetView,
    attitude,
    camera_over,
    check_heading,
    is_level,
)
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.geometry.directions import angle_between
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import SheetPlace

# Each of these moves a look by about 2 cm on the table.
MAX_SHIFT, MAX_TURN, MAX_ZOOM = 0.015, math.radians(1.5), 0.025


@dataclass(frozen=True)
class Drift:
    """Metres and radians. `shift` and `heading` take the sheet to lie where it lay at set-up."""

    camera: Pose  # as it is now, over the page's centre
    height: float
    tilt: float
    zoom: float  # as a share
    zoom_sigma: float
    shift: float  # along the table
    heading: float  # to the left

    @property
    def is_certain(self) -> bool:
        """Whether the camera has changed, wherever the sheet lies."""
        has_zoomed = abs(self.zoom) > max(MAX_ZOOM, 3 * self.zoom_sigma)
        return abs(self.height) > max(MAX_SHIFT, self.zoom_sigma) or self.tilt > MAX_TURN or has_zoomed

    @property
    def is_sideways(self) -> bool:
        """Whether either the camera or the sheet has moved along the table."""
        return self.shift > max(MAX_SHIFT, self.zoom_sigma) or abs(self.heading) > MAX_TURN

    @property
    def is_turn(self) -> bool:
        """A sheet that is laid askew seems to carry the camera around it. A knock leaves the camera nearly in place."""
        return abs(self.heading) > 2 * MAX_TURN and self.shift < NECK_REACH * abs(self.heading)


def drift_of(corners: Corners, lens: Lens, stored: Pose, sheet: SheetPlace) -> Drift:
    prior = known_prior(first_guess([corners], lens), ANY_ZOOM)
    fit = fit_views([SheetView({Camera.LEFT: corners})], {Camera.LEFT: prior}, [CURL])
    over, found = camera_over(fit.adjustment.boards[0]), fit.lenses[Camera.LEFT]
    if not is_level(over, max_roll=45):
        raise GazeError(f"the sheet does not seem to lie on the table; {LAY_IT}")
    check_heading([over])
    step = sheet.scale * over.position + [*sheet.center, 0] - stored.position
    return Drift(
        camera=over,
        height=float(step[2]),
        tilt=float(angle_between(over.rotation[2], stored.rotation[2])),
        zoom=found.focal[0] / lens.focal[0] - 1,
        zoom_sigma=found.focal_sigma,
        shift=float(np.hypot(*step[:2])),
        heading=math.radians(attitude(over)[0] - attitude(stored)[0]),
    )
