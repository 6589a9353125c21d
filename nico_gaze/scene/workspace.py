"""The workspace file: the table, its objects, and where the cameras are."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from nico_gaze.defaults import NECK_JOINTS, ROBOT, WORKSPACE_FRAME, Camera, as_name
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Pixels, Vector
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.scene.background_file import StoredKeyframe, read_background
from nico_gaze.scene.neck import Neck
from nico_gaze.yaml_files import Section, Span, Version, read_yaml

PERSON = "person_"  # and an id, for somebody's face
HEAD_SIZE = (0.16, 0.16, 0.16)
MAX_NAMED = 50
MAX_OBJECTS = 1000
MAX_METRES = 10.0
MAX_OBJECT_SIZE = 2.5  # metres: a door or a screen
# Radians, by `positive_pitch`. Bratislava's neck counts upward, and lifts the head by no more than 25 degrees.
NICO_PITCH_LIMITS = {"down": (-0.7, 0.7), "up": (-0.7, 0.43)}


def _in_metres(value: float) -> float:
    if abs(value) > MAX_METRES:
        raise ValueError(f"{value:g} is beyond {MAX_METRES:g} m; lengths are in metres")
    return value


def _object_sized(value: float) -> float:
    if value > MAX_OBJECT_SIZE:
        raise ValueError(f"{value:g} is beyond {MAX_OBJECT_SIZE:g} m; sizes are in metres, so 5 cm is 0.05")
    return value


def _unit_length(xyzw: tuple[float, ...]) -> tuple[float, ...]:
    if abs(math.hypot(*xyzw) - 1) > 0.02:
        raise ValueError(f"must be a unit quaternion, x y z w, but its length is {math.hypot(*xyzw):.3g}")
    return xyzw


Metres = Annotated[float, AfterValidator(_in_metres)]
Length = Annotated[float, Field(ge=0), AfterValidator(_object_sized)]
Position = tuple[Metres, Metres, Metres]
Quaternion = Annotated[tuple[float, float, float, float], AfterValidator(_unit_length)]
Name = Annotated[str, Field(min_length=1)]
MayBeBlank = BeforeValidator(lambda value: () if value in ("", "~", "null") else value)


class Placement(Section):
    position: Position
    orientation: Quaternion

    @property
    def pose(self) -> Pose:
        return Pose.from_quaternion(self.position, self.orientation)

    @classmethod
    def of(cls, pose: Pose) -> "Placement":
        return cls(position=pose.position.round(6).tolist(), orientation=pose.quaternion.round(7).tolist())


def placements(poses: Mapping[Camera, Pose]) -> dict[Camera, Placement]:
    return {Camera(name): Placement.of(pose) for name, pose in poses.items()}


class Table(Section):
    center: tuple[Metres, Metres]
    size: tuple[Annotated[Metres, Field(gt=0)], Annotated[Metres, Field(gt=0)]]

    def holds(self, point: Vector, margin: float = 0.0) -> bool:
        return all(abs(point[axis] - self.center[axis]) <= self.size[axis] / 2 + margin for axis in (0, 1))


class Thing(Section):
    DEFAULT_SIZE: ClassVar = (0.05, 0.05, 0.05)
    id: Annotated[Name, AfterValidator(as_name)]
    size: tuple[Length, Length, Length] = DEFAULT_SIZE
    group: Annotated[str, AfterValidator(as_name)] = ""  # things of one group are one target

    @field_validator("id", "group")
    @classmethod
    def _not_reserved(cls, id: str) -> str:
        if id == ROBOT:
            raise ValueError(f"`{ROBOT}` is reserved for the robot itself; choose another id")
        return id


class TableObject(Thing):
    position: Position  # of its centre
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    frame: str = ""  # the TF frame that it is fixed to, if not the workspace's


class NamedObject(Thing):
    """Found by sight. Its size is measured, unless it is given."""

    looks_like: Annotated[str, Field(max_length=100)] = ""
    clicked: str = ""  # instead of words: what `calibrate objects --by-sight` saw, in Base64

    @model_validator(mode="after")
    def _described(self) -> "NamedObject":
        if bool(self.looks_like) == bool(self.clicked):
            raise ValueError(f"`{self.id}` needs `looks_like`, such as `looks_like: red mug`, or else `clicked`")
        return self


class Seat(Section):
    """Where the participant's head is, seen from above."""

    center: tuple[Metres, Metres]
    radius: Annotated[Metres, Field(gt=0)] = 0.35
    height: Metres = 0.4  # of the eyes above the table, roughly

    @property
    def eyes(self) -> Vector:
        return np.array([*self.center, self.height])

    def holds(self, point: Vector) -> bool:
        return math.dist(point[:2], self.center) <= self.radius


class RobotFace(Section):
    """For a camera that is not in the robot's face."""

    position: Position | None = None  # of its centre
    frame: str = ""  # the TF frame that it is fixed to, if not the workspace's
    size: tuple[Length, Length, Length] = HEAD_SIZE

    @model_validator(mode="after")
    def _placed(self) -> "RobotFace":
        if self.position is None and not self.frame:
            raise ValueError("give the robot's face a `position` or a `frame`")
        return self


class SheetPlace(Section):
    """Where the sheet lay when the lab was set up, with its top away from the robot."""

    center: tuple[Metres, Metres]
    scale: Annotated[float, Field(ge=0.5, le=2)] = 1.0  # at which it was printed


class PoseSigma(Section):
    """The standard deviations of the cameras' poses."""

    position: Annotated[float, Field(ge=0, le=1)] = 0.0
    orientation: Annotated[float, Field(ge=0, le=1)] = 0.0  # radians


class TaggedObject(Thing):
    tag: Annotated[int, Field(ge=0, lt=100)]
    tag_size: Annotated[float, Field(ge=0.01, le=0.15)] = 0.04  # the black square's side
    tag_depth: Metres | None = None  # from the tag in to the object's centre

    def centre(self, tag: Pose) -> Pixels:
        return tag.apply(np.array([0, 0, -self.size[2] / 2 if self.tag_depth is None else -self.tag_depth]))


class NeckSection(Section):
    yaw_joint: Name = NECK_JOINTS[0]
    pitch_joint: Name = NECK_JOINTS[1]
    positive_yaw: Literal["left", "right"] = "left"
    positive_pitch: Literal["down", "up"]
    yaw_limits: Span = (-1.57, 1.57)  # of the joints' own angles
    pitch_limits: Span | None = None  # by default, NICO_PITCH_LIMITS
    base: Placement
    pitch_origin: Position
    cameras: Annotated[dict[Camera, Placement], Field(min_length=1)]

    @property
    def limits(self) -> tuple[Span, Span]:
        """Of the yaw joint, and of the pitch joint."""
        return self.yaw_limits, self.pitch_limits or NICO_PITCH_LIMITS[self.positive_pitch]

    @property
    def kinematics(self) -> Neck:
        return Neck(
            (self.yaw_joint, self.pitch_joint),
            (1 if self.positive_yaw == "left" else -1, 1 if self.positive_pitch == "down" else -1),
            self.base.pose,
            np.array(self.pitch_origin),
            {name: camera.pose for name, camera in self.cameras.items()},
        )


class Workspace(Section):
    version: Version = 1
    nominal: bool = False  # true where the poses are a drawing's, not measured on this robot
    calibrated: tuple[Literal["stereo", "table"], ...] = ()  # the steps that have been done
    frame: Name = WORKSPACE_FRAME
    table: Table
    objects: Annotated[tuple[TableObject, ...], MayBeBlank, Field(max_length=MAX_OBJECTS)] = ()
    tagged_objects: Annotated[tuple[TaggedObject, ...], MayBeBlank] = ()
    named_objects: Annotated[tuple[NamedObject, ...], MayBeBlank, Field(max_length=MAX_NAMED)] = ()
    only_listed: bool = False  # true where people will look at nothing on the table but the listed targets
    seat: Seat | None = None
    robot: RobotFace | None = None
    sheet: SheetPlace | None = None
    cameras: dict[Camera, Placement] = Field(default_factory=dict)
    neck: NeckSection | None = None
    pose_sigma: PoseSigma = PoseSigma()
    _keyframes: tuple[StoredKeyframe, ...] = ()

    @model_validator(mode="after")
    def _unambiguous(self) -> "Workspace":
        names = [f"id `{thing.id}`" for thing in self.things]
        for name, count in Counter(names + [f"tag {thing.tag}" for thing in self.tagged_objects]).items():
            if count > 1:
                raise ValueError(f"objects: the {name} is used {count} times; give each object its own")
        if self.cameras and self.neck:
            raise ValueError("both `cameras` and `neck` place the cameras; keep one")
        return self

    @property
    def things(self) -> tuple[Thing, ...]:
        return *self.objects, *self.tagged_objects, *self.named_objects

    @property
    def listed_names(self) -> list[str]:
        """What a look at each of its objects is called, whether that is in view or not."""
        return [thing.group or thing.id for thing in self.things]

    @property
    def fixed_poses(self) -> dict[Camera, Pose]:
        return {name: camera.pose for name, camera in self.cameras.items()}

    @property
    def poses_at_rest(self) -> dict[Camera, Pose]:
        return self.neck.kinematics.camera_poses(np.zeros(2)) if self.neck else self.fixed_poses

    @property
    def poses_digest(self) -> str:
        """It changes with anything that places the left camera."""
        left = self.poses_at_rest.get(Camera.LEFT, IDENTITY)
        numbers = np.append(left.rotation, left.position).round(4) + 0.0
        return hashlib.sha256(str(numbers.tolist()).encode()).hexdigest()[:16]

    @property
    def keyframes(self) -> tuple[StoredKeyframe, ...]:
        """Of the lab's stored background."""
        return self._keyframes

    def standing_at(self, neck_degrees: Sequence[float] | None) -> "Workspace":
        """With fixed cameras in place of a neck that stands still, if it has a neck and the angles are given."""
        if self.neck is None or neck_degrees is None:
            return self
        poses = self.neck.kinematics.camera_poses(np.radians(neck_degrees))
        return self.model_copy(update={"neck": None, "cameras": placements(poses)})

    def with_keyframes(self, keyframes: tuple[StoredKeyframe, ...]) -> "Workspace":
        workspace = self.model_copy()
        workspace._keyframes = keyframes
        return workspace


def read_workspace(path: Path | str, lens_file: Path | str | None = None) -> Workspace:
    """With its lab's background. That lies beside it or, for a trial's copy of it, beside `lens_file`."""
    workspace = read_yaml(path, Workspace)
    for beside in filter(None, (path, lens_file)):
        if (background := read_background(beside)) and background.poses == workspace.poses_digest:
            return workspace.with_keyframes(background.keyframes)
    return workspace


def open_workspace(
    path: Path | str | None, neck_degrees: Sequence[float] | None, lens_file: Path | str | None = None
) -> Workspace | None:
    """The workspace, if there is one. With the angles of a neck that stands still, its cameras are fixed."""
    workspace = read_workspace(path, lens_file) if path else None
    if neck_degrees is None:
        return workspace
    if workspace is None or workspace.neck is None:
        raise GazeError(
            "the neck's angles are given, but they need a workspace with a `neck` section; "
            "for fixed `cameras`, leave out neck_degrees (--neck-degrees)"
        )
    if len(neck_degrees) != 2 or not all(abs(angle) <= 180 for angle in neck_degrees):
        raise GazeError("the neck's angles must be two numbers, yaw and pitch, each from -180 to 180 degrees")
    return workspace.standing_at(neck_degrees)
