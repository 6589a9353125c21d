"""`nico-gaze setup`."""

import math
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from nico_gaze import labs
from nico_gaze.calibration.lab import EarlierLab
from nico_gaze.calibration.neck import NICO_NECK
from nico_gaze.calibration.setup import print_scale, save_lab, survey_of
from nico_gaze.cli.common.options import StereoInput, check_positive, parse_size
from nico_gaze.cli.common.sheet_input import gather_sheet
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.devices import is_device
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Table, Workspace
from nico_gaze.settings import Settings

ANY_TABLE = Table(center=(0, 0), size=(1, 1))


@dataclass(kw_only=True)
class Command:
    given: StereoInput
    output: Annotated[Path, arg(metavar="LAB")]
    """The lab's folder. If there is one already, its objects, comments and settings are kept"""
    at: Annotated[tuple[float, float] | None, arg(metavar="X Y")] = None
    """The page's centre in the table's frame; by default the origin is under the cameras, or stays where it was"""
    ruler: Annotated[float | None, arg(metavar="MILLIMETRES")] = None
    """The length of the page's ruler as printed, if that is not 200"""
    wait: float = 3.0
    """Seconds for which a live camera must show a still sheet, to end the set-up"""
    size: str = ""
    """The resolution to ask of a device, such as 1920x1080"""

    def run(self) -> None:
        self._check_options()
        scale = print_scale(self.ruler, "--ruler")
        folder = self.output.expanduser()
        earlier = EarlierLab.read(folder)
        neck = earlier.workspace.neck if earlier.workspace else None
        # The rig only listens for joints, and asks a device for its resolution.
        asked = Lens.webcam(parse_size(self.size, "--size")) if self.size else None
        lenses = {camera: asked for camera, source in self.given.sources.items() if asked and is_device(source)}
        rig = Rig(lenses, Workspace(table=ANY_TABLE, neck=neck or NICO_NECK), Settings())
        seen = gather_sheet(self.given, rig, self.wait)
        report = save_lab(folder, survey_of(seen, earlier, scale), earlier, self.at)

        print(*report.measurements, sep="\n")
        if report.weaknesses:
            print("\nStill weak:", *report.weaknesses, sep="\n- ")
        backups = ", ".join(path.name for path in report.backups)
        kept = f" The earlier files are now {backups}." if backups else ""
        print(f"\nWrote {folder}.{kept} Mark the sheet's corners on the table, so that `nico-gaze check` can tell all.")
        print(f"Name your objects in {folder / labs.WORKSPACE}, and run with --lab {shlex.quote(str(folder))}")

    def _check_options(self) -> None:
        check_positive(wait=self.wait)
        if self.at and not math.hypot(*self.at) < 5:
            raise GazeError("--at is in metres, such as 0.45 0")
