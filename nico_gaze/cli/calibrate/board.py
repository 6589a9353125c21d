"""`nico-gaze calibrate board`."""

from dataclasses import dataclass
from pathlib import Path

from nico_gaze.cli.common.board_views import board_of
from nico_gaze.cli.common.options import BoardOptions, check_suffix
from nico_gaze.drawing.calibration import write_board


@dataclass(kw_only=True)
class Command:
    pattern: BoardOptions
    output: Path = Path("board.pdf")

    def run(self) -> None:
        check_suffix(self.output, ".pdf")
        write_board(self.output, board_of(self.pattern))
        print(f"{self.output}: print it at 100%, check its size with a ruler, and fix it to something flat.")
