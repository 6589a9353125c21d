"""`nico-gaze export`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from nico_gaze.analysis.coding import write_elan
from nico_gaze.analysis.timeline import read_timeline
from nico_gaze.cli.common.options import MaybeFile, MaybeFolder, MaybeYaml, check_suffix
from nico_gaze.errors import GazeError
from nico_gaze.labs import workspace_file
from nico_gaze.scene.workspace import read_workspace


@dataclass(kw_only=True)
class Command:
    results: Positional[Path]
    """JSON Lines from `run`, or from a study's `results` folder"""
    output: Path
    """For Rerun (.rrd) or for ELAN (.eaf)"""
    lab: MaybeFolder = None
    """Draw its table in Rerun"""
    workspace: MaybeYaml = None
    """The same, from a workspace's file"""
    video: MaybeFile = None
    """The recording. Rerun's file then holds its pictures, and ELAN's a link to it"""

    def run(self) -> None:
        check_suffix(self.output, ".rrd", ".eaf")
        workspace = workspace_file(self.lab, self.workspace)
        if self.output.suffix.lower() == ".rrd":
            from nico_gaze.analysis.review import write_review

            table = read_workspace(workspace).table if workspace else None
            write_review(self.output, self.results, table, self.video)
        elif self.output.exists():
            raise GazeError(f"{self.output}: exists, and may hold a coder's work; choose another name")
        else:
            write_elan(self.output, read_timeline(self.results), self.video)
