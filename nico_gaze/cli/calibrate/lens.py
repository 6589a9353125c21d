"""`nico-gaze calibrate lens`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nico_gaze.calibration import lens
from nico_gaze.calibration.nico_import import import_lens
from nico_gaze.cli.common.board_views import Gatherer, board_of
from nico_gaze.cli.common.options import BoardOptions, Input, Yaml, parse_size
from nico_gaze.cli.common.saving import save, save_with_report, yaml_output
from nico_gaze.defaults import Camera
from nico_gaze.geometry.camera_file import CameraFile
from nico_gaze.geometry.lens import Lens
from nico_gaze.scene.rig import Rig
from nico_gaze.settings import Settings


@dataclass(kw_only=True)
class Command:
    given: Input
    pattern: BoardOptions
    output: Yaml
    model: Literal["equidistant", "plumb_bob"] = "equidistant"
    size: str = ""
    """The resolution to ask of a device, such as 1920x1080"""
    entry: tuple[str, ...] = ()
    """Words that choose a lens in NICO-software's file"""

    def run(self) -> None:
        output = yaml_output(self.output)
        if self.given.input.lower().endswith(".json"):
            save(output, import_lens(Path(self.given.input), list(self.entry)))
            return
        asked = {Camera.LEFT: Lens.webcam(parse_size(self.size, "--size"))} if self.size else {}
        gatherer = Gatherer(self.given, board_of(self.pattern), Rig(asked, None, Settings()))
        views = gatherer.gather(lambda views, size: lens.needs([view.corners[Camera.LEFT] for view in views], size))
        corners = [view.corners[Camera.LEFT] for view in views]
        found, report = lens.calibrate_lens(corners, gatherer.sizes[Camera.LEFT], self.model, gatherer.brightest)
        save_with_report(output, CameraFile.of(found), "lens", report, found)
