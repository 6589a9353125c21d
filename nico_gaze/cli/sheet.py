"""`nico-gaze sheet`."""

from dataclasses import dataclass
from pathlib import Path

from nico_gaze.cli.common.options import check_suffix
from nico_gaze.drawing.sheet import write_sheet
from nico_gaze.finding.sheet import RULER


@dataclass(kw_only=True)
class Command:
    output: Path = Path("sheet.pdf")
    """A .pdf, or a .png of the whole page"""

    def run(self) -> None:
        check_suffix(self.output, ".pdf", ".png")
        write_sheet(self.output)
        print(f"{self.output}: print it at 100% on A4 or US Letter. Its ruler should then be {1000 * RULER:g} mm long.")
        print("Lay it flat on the table with its text toward the robot, and run `nico-gaze setup`.")
