"""`nico-gaze tags`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeFolder, check_suffix
from nico_gaze.drawing.fonts import lettering
from nico_gaze.drawing.tag_sheet import write_tag_sheet
from nico_gaze.errors import GazeError
from nico_gaze.labs import workspace_file
from nico_gaze.scene.workspace import read_workspace


@dataclass(kw_only=True)
class Command:
    workspace: Positional[Path | None] = None
    """The file that lists the `tagged_objects`"""
    lab: MaybeFolder = None
    """Take the workspace of this lab"""
    output: Path = Path("tags.pdf")

    def run(self) -> None:
        workspace = workspace_file(self.lab, self.workspace)
        if workspace is None:
            raise GazeError("this needs --lab, or a workspace's file")
        things = read_workspace(workspace).tagged_objects
        if not things:
            raise GazeError(f"{workspace}: has no `tagged_objects`; list some, such as {{id: cup, tag: 0}}")
        check_suffix(self.output, ".pdf")
        write_tag_sheet(self.output, things)
        print(f"{self.output}: {len(things)} tags; print it at 100%")
        if unprintable := [thing.id for thing in things if lettering(thing.id)[0] != thing.id]:
            print(f"No font here has all of `{unprintable[0]}`, so it is spelt in numbers; `apt install fonts-noto`.")
