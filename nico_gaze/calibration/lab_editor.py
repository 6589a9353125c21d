"""Editing the objects and the seat of a running pipeline."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from nico_gaze.calibration import workspace_edits as edits
from nico_gaze.calibration.clicks import Click
from nico_gaze.calibration.lab_holder import CHANGING, LabHolder, undone_on_failure
from nico_gaze.capture import Capture
from nico_gaze.defaults import ROBOT, as_name
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.finding.named import searcher_for
from nico_gaze.finding.search import Searcher
from nico_gaze.geometry.lens import Trust
from nico_gaze.scene.workspace import PERSON, NamedObject, TableObject, Thing, Workspace, read_workspace
from nico_gaze.stages import Stages
from nico_gaze.yaml_files import as_edit_of, back_up

Point = tuple[float, float]
Kind = Literal["fixed", "named", "clicked", "tagged", "attached"]

LONGEST_NAME = 100
NO_LAB = "there is no lab yet; lay the sheet on the table and save the lab first"
PLACED_BY = {
    "named": "is found by sight",
    "clicked": "is found by sight",
    "tagged": "is found by its tag",
    "attached": "is fixed to a moving part (a TF frame)",
}


@dataclass(frozen=True)
class ListedObject:
    id: str
    kind: Kind
    position: Point | None  # on the table; None while it is not found


def _kind_of(thing: Thing) -> Kind:
    if isinstance(thing, TableObject):
        return "attached" if thing.frame else "fixed"
    if isinstance(thing, NamedObject):
        return "clicked" if thing.clicked else "named"
    return "tagged"


def _listed(workspace: Workspace, id: str) -> Thing:
    for thing in workspace.things:
        if thing.id == as_name(id):
            return thing
    raise GazeError(f"the lab has no object `{id}`")


def _movable(workspace: Workspace, id: str) -> str:
    thing = _listed(workspace, id)
    if reason := PLACED_BY.get(_kind_of(thing)):
        raise GazeError(f"`{id}` {reason}, so it cannot be moved here; move the real thing")
    return thing.id


def _looks_of(things: Sequence[NamedObject]) -> set[str]:
    return {thing.looks_like or thing.clicked for thing in things}


class LabEditor:
    """Each edit is written to the workspace's file, and then put in use. Any thread but the frames' may call it."""

    def __init__(self, stages: Stages, holder: LabHolder) -> None:
        self._stages, self._holder = stages, holder
        self._backed_up: set[Path] = set()
        self._searcher: Searcher | None = None  # keeps the detector loaded for the pipeline, and for the next edit

    @property
    def objects(self) -> list[ListedObject]:
        workspace = self._stages.workspace
        places = {target.id: target.position[:2].tolist() for target in self._stages.scene.objects.each}
        return [
            ListedObject(thing.id, _kind_of(thing), tuple(places[thing.id]) if thing.id in places else None)
            for thing in (workspace.things if workspace else ())
        ]

    def add_named(self, name: str) -> None:
        """It is found by sight, from these words. The first may take minutes, to fetch the detector."""
        self._edit(lambda workspace: edits.with_named_object(workspace, self._free(workspace, name)))

    def add_clicked(self, name: str, capture: Capture, pixel: Point, by_sight: bool) -> None:
        """`pixel` is on its middle in the first shot. It stays there, or is followed `by_sight`."""
        earlier = read_workspace(self._file())
        id, click = self._free(earlier, name), self._click(capture, pixel)
        if by_sight:
            looks = click.looks(self._prepare(()), earlier.table, id)
            self._edit(lambda workspace: edits.with_clicked_object(workspace, self._free(workspace, id), looks))
        else:
            self._edit(lambda now: edits.with_object(now, self._free(now, id), click.point(now, id)))

    def add_at(self, name: str, point: Point) -> None:
        self._edit(lambda workspace: edits.with_object(workspace, self._free(workspace, name), np.array(point, float)))

    def rename(self, id: str, name: str) -> None:
        """It keeps its group, and the words that it is found by. A look at it ends, and starts under the new name."""

        def renamed(workspace: Workspace) -> Workspace:
            old = _listed(workspace, id).id
            return workspace if as_name(name) == old else edits.with_new_id(workspace, old, self._free(workspace, name))

        self._edit(renamed)

    def move(self, id: str, point: Point) -> None:
        self._edit(lambda workspace: edits.with_object(workspace, _movable(workspace, id), np.array(point, float)))

    def move_to_pixel(self, id: str, capture: Capture, pixel: Point) -> None:
        click = self._click(capture, pixel)
        self._edit(lambda now: edits.with_object(now, _movable(now, id), click.point(now, as_name(id))))

    def remove(self, id: str) -> None:
        self._edit(lambda workspace: edits.without_object(workspace, _listed(workspace, id).id))

    def place_seat(self, point: Point, radius: float | None = None) -> None:
        self._edit(lambda workspace: edits.with_seat(workspace, point, radius))

    def _file(self) -> Path:
        if path := self._holder.workspace_file:
            return path
        raise GazeError("the workspace in use has no file to save changes in" if self._stages.workspace else NO_LAB)

    def _free(self, workspace: Workspace, name: str) -> str:
        """The id for a new name. A look at it must not be taken for one at anything else."""
        id = as_name(name)
        if not 0 < len(id) <= LONGEST_NAME or not id.isprintable():
            raise GazeError(f"give the object a name: one line of up to {LONGEST_NAME} characters")
        if id == ROBOT or re.fullmatch(rf"{PERSON}\d+", id):
            raise GazeError(f"`{id}` is the name for a look at the robot or at a person; choose another")
        taken = [(thing.id, thing.group) for thing in workspace.things]
        taken += [(target.id, target.group) for target in self._stages.scene.objects.each]
        if any(id in names for names in taken):
            raise GazeError(f"there is already an object or a group called `{id}`; choose another name")
        return id

    def _click(self, capture: Capture, pixel: Point) -> Click:
        """With the pose and the lens as corrected by sight."""
        shot, rig = capture.shots[0], self._stages.rig
        rows, columns = shot.image.shape[:2]
        with self._stages.frame_lock:
            if rig.workspace is None:
                raise GazeError(NO_LAB)
            stamp = rig.neck.nearest([shot.stamp, capture.tick.host_time]) if rig.neck else shot.stamp
            located = None if capture.poses.corrections else capture.poses.known.get(shot.camera)
            camera, lens = rig.pose_of(shot.frame_id, stamp, located), rig.seen_through[shot.camera]
        if camera is None or lens.trust is Trust.ASSUMED:
            raise GazeError(
                "where the camera looks is not known, so a click cannot be placed; click again while the head is "
                "still, or set up the lab again with the sheet"
            )
        click = Click(replace(shot, lens=lens.resized((columns, rows))), camera, np.array(pixel, float))
        if not (0 <= pixel[0] <= columns and 0 <= pixel[1] <= rows and np.isfinite(click.ray).all()):
            raise GazeError("that click is outside the camera's picture; click the object's middle")
        return click

    def _prepare(self, things: Sequence[NamedObject]) -> Searcher:
        try:
            searcher = self._searcher = searcher_for(things, self._stages.settings)
        except GazeError as error:
            advice = "click it in the picture to give it a fixed place, or ask whoever installed the program"
            raise GazeError(f"objects cannot be found by sight; {advice}: {error}") from error
        return searcher

    def _edit(self, change: Callable[[Workspace], Workspace]) -> None:
        """`change` gets the file as it is now. It is called again after a wait for the detector."""
        prepared: set[str] = set()
        while True:
            with CHANGING:
                path = self._file()
                workspace, in_use = change(read_workspace(path)), self._stages.workspace
                if _looks_of(workspace.named_objects) <= prepared | _looks_of(in_use.named_objects if in_use else ()):
                    return self._put_in_use(path, workspace)
            self._prepare(workspace.named_objects)
            prepared |= _looks_of(workspace.named_objects)

    def _put_in_use(self, path: Path, workspace: Workspace) -> None:
        file, content = path.resolve(), as_edit_of(path, workspace).encode()  # a link stays one
        with undone_on_failure([file], self._holder):
            with replacing(file) as scratch:
                scratch.write_bytes(content)
                if file not in self._backed_up:
                    back_up(file)
                    self._backed_up.add(file)
            self._holder.change_workspace(path)
