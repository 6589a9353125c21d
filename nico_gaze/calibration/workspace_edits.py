"""Putting what was measured into a workspace."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from nico_gaze.calibration.neck import section_of
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.neck import Neck
from nico_gaze.scene.workspace import TableObject, Workspace, placements
from nico_gaze.yaml_files import first_problem

LISTS = ("objects", "tagged_objects", "named_objects")


def _cameras(workspace: Workspace) -> Mapping[Camera, Pose]:
    return workspace.neck.kinematics.cameras if workspace.neck else workspace.fixed_poses


def _with_cameras(workspace: Workspace, cameras: Mapping[Camera, Pose], step: str) -> Workspace:
    placed = {"cameras": placements(cameras)}
    calibrated = tuple(sorted({*workspace.calibrated, step}))
    nominal = workspace.nominal and not {"table", "stereo" if "right" in cameras else "table"} <= set(calibrated)
    changes = {"neck": workspace.neck.model_copy(update=placed)} if workspace.neck else placed
    return workspace.model_copy(update={**changes, "calibrated": calibrated, "nominal": nominal})


def _around(left: Pose, old: Mapping[Camera, Pose]) -> dict[Camera, Pose]:
    """The right eye moves with the left: one board on the table fixes their relative pose far too loosely."""
    return {Camera.LEFT: left} | (
        {Camera.RIGHT: left @ old[Camera.LEFT].inverse() @ old[Camera.RIGHT]} if len(old) == 2 else {}
    )


def with_stereo(workspace: Workspace, right_in_left: Pose) -> Workspace:
    if (left := _cameras(workspace).get(Camera.LEFT)) is None:
        raise GazeError("the workspace does not place the left camera; run `calibrate table` first")
    return _with_cameras(workspace, {Camera.LEFT: left, Camera.RIGHT: left @ right_in_left}, "stereo")


def with_fixed_camera(workspace: Workspace, left: Pose) -> Workspace:
    return _with_cameras(workspace.model_copy(update={"neck": None}), _around(left, _cameras(workspace)), "table")


def with_neck(workspace: Workspace, neck: Neck) -> Workspace:
    assert workspace.neck
    moved = workspace.model_copy(update={"neck": section_of(neck, workspace.neck)})
    return _with_cameras(moved, _around(neck.cameras[Camera.LEFT], _cameras(workspace)), "table")


def _edited(workspace: Workspace, **changes: Any) -> Workspace:
    try:
        return Workspace.model_validate(workspace.model_dump(exclude_unset=True) | changes)
    except ValidationError as error:
        raise GazeError(first_problem(error)) from error


def _entries(workspace: Workspace, list_name: str) -> dict[str, dict[str, Any]]:
    return {thing.id: thing.model_dump(exclude_unset=True) for thing in getattr(workspace, list_name)}


def height_of_centre(workspace: Workspace, id: str) -> float:
    return next((thing.size for thing in workspace.objects if thing.id == id), TableObject.DEFAULT_SIZE)[2] / 2


def with_object(workspace: Workspace, id: str, point: Vector | None) -> Workspace:
    """The object standing at `point`'s x and y. One that is there already keeps its size."""
    if point is None or not workspace.table.holds(point):
        raise GazeError(f"`{id}` would be off the table; click it again, or enlarge the workspace's `table`")
    objects = _entries(workspace, "objects")
    position = (*point[:2].round(4).tolist(), height_of_centre(workspace, id))
    objects[id] = objects.get(id, {"id": id}) | {"position": position}
    return _edited(workspace, objects=list(objects.values()))


def with_clicked_object(workspace: Workspace, id: str, clicked: str) -> Workspace:
    """It replaces the words, or the fixed place, of an object with this id."""
    named, fixed = _entries(workspace, "named_objects"), _entries(workspace, "objects")
    named[id] = named.get(id, {"id": id}) | {"looks_like": "", "clicked": clicked}
    fixed.pop(id, None)
    return _edited(workspace, objects=list(fixed.values()), named_objects=list(named.values()))


def with_named_object(workspace: Workspace, name: str) -> Workspace:
    others = _entries(workspace, "named_objects").values()
    return _edited(workspace, named_objects=[*others, {"id": name, "looks_like": name}])


def with_new_id(workspace: Workspace, id: str, new_id: str) -> Workspace:
    """The object keeps its words and its group."""
    lists = {name: _entries(workspace, name) for name in LISTS}
    for entries in lists.values():
        if id in entries:
            entries[id]["id"] = new_id
    return _edited(workspace, **{name: list(entries.values()) for name, entries in lists.items()})


def without_object(workspace: Workspace, id: str) -> Workspace:
    lists = {name: [entry for entry in _entries(workspace, name).values() if entry["id"] != id] for name in LISTS}
    return _edited(workspace, **lists)


def with_seat(workspace: Workspace, point: tuple[float, float], radius: float | None) -> Workspace:
    """Without a `radius`, an earlier seat's stays."""
    seat = workspace.seat.model_dump(exclude_unset=True) if workspace.seat else {}
    seat["center"] = [round(float(value), 3) for value in point]
    return _edited(workspace, seat=seat if radius is None else seat | {"radius": radius})
