"""`nico-gaze setup`."""

import math
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from nico_gaze import labs
from nico_gaze.calibration.lab import EarlierLab, placed, write_lab
from nico_gaze.calibration.neck import NICO_NECK
from nico_gaze.calibration.survey import survey
from nico_gaze.calibration.survey_report import measurements, weaknesses
from nico_gaze.cli.common.options import StereoInput, check_positive, parse_size
from nico_gaze.cli.common.sheet_input import SheetInput
from nico_gaze.errors import GazeError
from nico_gaze.finding.sheet import RULER
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.devices import is_device
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Table, Workspace, read_workspace
from nico_gaze.settings import Settings

BARE_ROOM = "The room shows too few corners to notice a knock by. Leave the sheet in view, or hang up some posters."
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
        folder = self.output.expanduser()
        earlier = EarlierLab.read(folder)
        neck = earlier.workspace.neck if earlier.workspace else None
        # The rig only listens for joints, and asks a device for its resolution.
        asked = Lens.webcam(parse_size(self.size, "--size")) if self.size else None
        lenses = {camera: asked for camera, source in self.given.sources.items() if asked and is_device(source)}
        seen = SheetInput(self.given, Rig(lenses, Workspace(table=ANY_TABLE, neck=neck or NICO_NECK), Settings()))
        views = seen.gather(self.wait)

        known = {
            camera: [lens for lens in (seen.lenses.get(camera), earlier.full_lens(camera, size)) if lens]
            for camera, size in seen.sizes.items()
        }
        sheet = earlier.workspace.sheet if earlier.workspace else None
        found = survey(
            views,
            seen.sizes,
            known,
            neck=neck.kinematics if neck else None,
            measured_scale=self.ruler / (1000 * RULER) if self.ruler else None,
            assumed_scale=sheet.scale if sheet else 1.0,
            is_nico=seen.is_nico,
        )
        found, frame_lines = placed(found, earlier, self.at)
        backups = write_lab(folder, found)

        print(*measurements(found), *frame_lines, sep="\n")
        advice = list(weaknesses(found, earlier.workspace))
        if not read_workspace(folder / labs.WORKSPACE).keyframes:
            advice.append(BARE_ROOM)
        if advice:
            print("\nStill weak:", *advice, sep="\n- ")
        kept = f" The earlier files are now {', '.join(path.name for path in backups)}." if backups else ""
        print(f"\nWrote {folder}.{kept} Mark the sheet's corners on the table, so that `nico-gaze check` can tell all.")
        print(f"Name your objects in {folder / labs.WORKSPACE}, and run with --lab {shlex.quote(str(folder))}")

    def _check_options(self) -> None:
        check_positive(wait=self.wait)
        if self.at and not math.hypot(*self.at) < 5:
            raise GazeError("--at is in metres, such as 0.45 0")
        if self.ruler is not None and not 0.5 <= self.ruler / (1000 * RULER) <= 2:
            raise GazeError(f"--ruler is in millimetres, such as 194, not {self.ruler:g}")
