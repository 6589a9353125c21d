"""Noticing a wrong zoom from the workspace's objects: they all stand nearer to the image's centre, or further out."""

import math
from collections.abc import Sequence

import numpy as np

from nico_gaze.capture import Shot
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import TableObject

PERIOD = 2.0  # seconds
FEWEST, MOST = 3, 12  # objects
ZOOMS = 1.03 ** np.arange(-12, 13)
HARMLESS = np.abs(np.log(ZOOMS)) < 0.04
STANDS_OUT = 25  # grey levels
_TURN = np.exp(2j * np.pi * np.arange(12) / 12)
_DISC, _RING = np.r_[0.35 * _TURN[::3], 0.7 * _TURN[1::2]], 1.5 * _TURN[6:]  # the ring's lower half is in shadow
PROBES = np.stack([np.r_[_DISC, _RING].real, np.r_[_DISC, _RING].imag], 1)  # in an object's radii


class ZoomCheck:
    def __init__(self, objects: Sequence[TableObject]) -> None:
        fixed = [thing for thing in objects if not thing.frame and min(thing.size) > 0][:MOST]
        self._positions = np.reshape([thing.position for thing in fixed], (-1, 3))
        self._radii = np.array([min(thing.size) / 2 for thing in fixed])
        self._checked, self._fails = -math.inf, False

    def fails(self, shot: Shot, camera: Pose) -> bool:
        """The verdict stands while the objects cannot be made out, as when hands cover them."""
        if len(self._radii) < FEWEST or shot.lens.trust is Trust.ASSUMED:
            return False
        if shot.time - self._checked >= PERIOD:
            self._checked = shot.time
            contrasts = self._contrasts(shot, camera)
            found, totals = (contrasts > STANDS_OUT).sum(1), contrasts.sum(1)
            best = int(totals.argmax())
            if found[best] >= max(FEWEST, 0.7 * contrasts.shape[1]):
                self._fails = bool(totals[best] > 1.5 * totals[HARMLESS].max())
        return self._fails

    def _contrasts(self, shot: Shot, camera: Pose) -> Numbers:
        """For each zoom and each object in view: how clearly a patch of its size stands out at its place."""
        lens, rays = shot.lens, camera.inverse().apply(self._positions)
        in_view = lens.sees(rays)
        rays, radii = rays[in_view], self._radii[in_view]
        reach = lens.focal[0] * radii / np.linalg.norm(rays, axis=1)
        from_centre = (lens.project(rays) - lens.centre)[:, None] + reach[:, None, None] * PROBES
        pixels = np.rint(ZOOMS[:, None, None, None] * from_centre + lens.centre).astype(int)
        columns, rows = np.moveaxis(pixels.clip(0, np.subtract(lens.size, 1)), -1, 0)
        colours = shot.image[rows, columns].astype(np.float32)
        disc, around = colours[:, :, : len(_DISC)], colours[:, :, len(_DISC) :]
        background = around.mean(2, keepdims=True)
        unevenness = np.linalg.norm(around - background, axis=-1).mean(2)
        differences = np.sort(np.linalg.norm(disc - background, axis=-1), axis=2)
        return (differences[:, :, 1] - unevenness).clip(0, 3 * STANDS_OUT)
