"""Gathering views of the sheet from any input."""

import sys
import time
from contextlib import nullcontext, suppress

from nico_gaze.calibration.sheet_gathering import MIRRORED, PAUSE, Gathering, is_mirrored
from nico_gaze.calibration.sheet_views import LAY_IT
from nico_gaze.cli.common.board_views import Moments
from nico_gaze.cli.common.options import Input
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.scene.rig import Rig
from nico_gaze.settings import Settings

PATIENCE = 30.0  # seconds for which a live camera may show no sheet


def gather_sheet(given: Input, rig: Rig, rest: float, whole: bool = True) -> Gathering:
    """It stops once nothing has moved for `rest` seconds; with `whole`, a recording is read to its end."""
    moments = Moments(given, rig, PAUSE)
    gathering, is_live, seen = Gathering(moments.are_stills), moments.is_live, time.monotonic()
    if is_live:
        print(f"Looking for the sheet, until it has been still for {rest:g} s or Ctrl-C.", file=sys.stderr)
    with suppress(KeyboardInterrupt) if is_live else nullcontext():
        for frames in moments:
            stamp = frames[Camera.LEFT].stamp
            if gathering.add(frames, stamp, rig.neck.angles(stamp, Settings.max_pose_age) if rig.neck else None):
                seen = time.monotonic()
                if (is_live or not whole) and gathering.rest >= rest:
                    break
            if is_live and time.monotonic() - seen > PATIENCE:
                break
    _check_seen(given, gathering)
    return gathering


def _check_seen(given: Input, gathering: Gathering) -> None:
    if not gathering.frames:
        raise GazeError(f"{given.input}: has no image" + " that pairs with one of --right" * (len(given.sources) == 2))
    for camera, frame in gathering.frames.items():
        if gathering.has_seen(camera):
            continue
        source = given.sources[camera]
        if is_mirrored(frame.image):
            raise GazeError(f"{source}: the picture {MIRRORED}")
        raise GazeError(
            f"{source}: no sheet was found; print `nico-gaze sheet` and {LAY_IT}, where the camera sees most of "
            "it; a head that looks at a face may see only the far half of the table"
        )
