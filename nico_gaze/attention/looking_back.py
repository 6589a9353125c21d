"""How the robot would look at a target or at a person, by their names in a result."""

from nico_gaze.attention.result import Result
from nico_gaze.errors import GazeError
from nico_gaze.scene.aiming import Aim, Aimer
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Targets
from nico_gaze.scene.workspace import PERSON


def look_at(target: str, keep_face: bool, rig: Rig, objects: Targets, result: Result | None) -> Aim:
    """No `target` means the primary person. `result` is the newest with people; before one, the seat counts."""
    aimer, seat = Aimer(rig), rig.workspace.seat if rig.workspace else None
    faces = {f"{PERSON}{person.id}": person.origin for person in (result.people if result else ())}
    face = result.primary.origin if result and result.primary else seat.eyes if seat else None
    position = objects.position_of(target) if target else face
    position = faces.get(target) if position is None else position
    if position is None:
        raise GazeError(f"`{target}` is neither an object nor a person in view" if target else "nobody has been seen")
    return aimer.aim(position, face, keep_face)
