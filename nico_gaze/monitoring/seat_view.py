"""Whether a face is out of view because the robot looks elsewhere."""

from nico_gaze.attention.result import Result
from nico_gaze.scene.aiming import FACE
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Seat, Workspace

BEYOND_TABLE = 0.15  # metres from its far edge to somebody's eyes


def seat_of(workspace: Workspace) -> Seat:
    """Where it has none, people are taken to sit across the table."""
    table = workspace.table
    return workspace.seat or Seat(center=(table.center[0] + table.size[0] / 2 + BEYOND_TABLE, table.center[1]))


def looks_away_from_seat(result: Result, rig: Rig) -> bool:
    """True if no face is seen, and no camera would show the whole face of somebody in the seat."""
    if result.people or not (result.located and rig.workspace):
        return False
    face, lenses = seat_of(rig.workspace).eyes + FACE, dict(rig.seen_through)
    shown = [
        lenses[name].sees(pose.inverse().apply(face)).all() for name, pose in result.cameras.items() if name in lenses
    ]
    return bool(shown) and not any(shown)
