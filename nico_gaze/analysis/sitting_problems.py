"""What a study must know and say of a sitting that broke off, or whose set-up changed."""

from collections.abc import Iterator
from itertools import pairwise

from nico_gaze.analysis.participant import OF_THE_PARTICIPANT
from nico_gaze.analysis.timeline import Timeline
from nico_gaze.recording.sitting import Sitting
from nico_gaze.scene.workspace import Workspace, read_workspace


def holds_no_frame(sitting: Sitting) -> bool:
    """An ended sitting whose results are missing or cut off is damaged, if a first frame has written its set-up."""
    if sitting.has_ended and sitting.setups:
        return False
    if not sitting.results.exists():
        return True
    with sitting.results.open("rb") as file:
        return not file.readline().endswith(b"\n")


def _workspaces(sitting: Sitting) -> list[Workspace]:
    files = dict.fromkeys(sitting.files(setup).workspace for setup in sitting.setups)
    return [read_workspace(file) for file in files if file]


def workspace_of(sitting: Sitting) -> Workspace | None:
    """The last one, for its table. The results hold the objects of each moment."""
    return next(reversed(_workspaces(sitting)), None)


def problems_of(sitting: Sitting, timeline: Timeline) -> Iterator[str]:
    if not sitting.has_ended:
        yield f"its recording broke off at {timeline.duration:.1f} s, or still goes on"
    if any(one.table != later.table for one, later in pairwise(_workspaces(sitting))):
        yield "its table changed, and the heat map is drawn on the last one"
    for one, later in pairwise(sitting.setups):
        before, after = (setup.made_with.get("settings") or {} for setup in (one, later))
        changed = {name for name in before | after if before.get(name) != after.get(name)} - {*OF_THE_PARTICIPANT}
        if changed:
            yield f"settings changed at {later.time:.1f} s: {', '.join(sorted(changed))}"
