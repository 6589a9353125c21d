"""Table scenes with exact truth: separate stills, a film of looks, or one look under a turning neck."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from nico_gaze.defaults import Camera
from nico_gaze.files import replacing
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.arrays import Angles, Image, Numbers, Vector
from nico_gaze.geometry.camera_file import CameraFile
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.scene.workspace import ROBOT, NeckSection, Placement, Workspace, placements
from nico_gaze.synthesis.film import RATE
from nico_gaze.synthesis.meshes import smoothstep
from nico_gaze.synthesis.room import Room
from nico_gaze.yaml_files import as_yaml

STREAM = 2  # keeps these people apart from those that are trained on
LOOK_FRAMES, TURN_FRAMES = 39, 8
BLINK = (0.5, 1.0, 1.0, 1.0, 0.8, 0.5, 0.25)  # closure in each frame: lids fall fast and rise slowly
AWAY = "away"
SHEET_CENTRE = (0.44, 0.0)
FORWARD_OPTICAL = (-0.5, 0.5, -0.5, 0.5)
NECK = NeckSection(
    positive_pitch="down",
    base=Placement(position=(-0.025, 0, 0.19), orientation=(0, 0, 0, 1)),
    pitch_origin=(0, 0, 0.105),
    cameras={
        Camera.LEFT: Placement(position=(0.1, 0.035, 0.09), orientation=FORWARD_OPTICAL),
        Camera.RIGHT: Placement(position=(0.1, -0.035, 0.09), orientation=FORWARD_OPTICAL),
    },
)


@dataclass(frozen=True)
class Moment:
    looking_at: str
    target: Vector
    head: Angles  # yaw, pitch and roll, from facing the robot
    joints: Angles
    closure: float = 0.0


def _look(room: Room, name: str, joints: Angles, rng: np.random.Generator) -> Moment:
    places = {thing.id: np.array(thing.position) for thing in room.objects}
    places[ROBOT] = np.mean([pose.position for pose in NECK.kinematics.camera_poses(joints).values()], 0)
    places[AWAY] = np.array([-0.4, rng.choice([-1.1, 1.1]), 0.6])
    return Moment(name, places[name], room.head_toward(places[name], rng), joints)


def _moments(kind: str, room: Room, count: int, rng: np.random.Generator) -> Iterator[Moment]:
    joints = rng.normal([0, 0.36], [0.08, 0.02])
    names = [thing.id for thing in room.objects] + [ROBOT, AWAY]
    order = np.resize(rng.permutation(names), count).tolist()
    if kind == "scenes":
        yield from (_look(room, name, joints, rng) for name in order)
    elif kind == "neck":
        look = _look(room, "yellow_ball", joints, rng)
        for along in np.linspace(-1, 1, count):
            yield Moment(look.looking_at, look.target, look.head, joints + along * np.array([0.4, 0.1]))
    else:
        looks = [_look(room, name, joints, rng) for name in order]
        for number, look in enumerate(looks):
            start = looks[max(number - 1, 0)].head
            closures = dict(enumerate(BLINK, 22)) if number % 2 else {}
            for frame in range(LOOK_FRAMES):  # the eyes jump at once, and the head follows
                head = start + (look.head - start) * smoothstep(np.array(frame), 0, TURN_FRAMES)
                yield Moment(look.looking_at, look.target, head, joints, closures.get(frame, 0.0))


def write_setup(folder: Path, room: Room, lens: Lens, fixed_joints: Angles | None) -> None:
    workspace = Workspace(table=room.table, objects=room.objects, neck=NECK)
    if fixed_joints is not None:
        workspace = workspace.model_copy(
            update={"cameras": placements(NECK.kinematics.camera_poses(fixed_joints)), "neck": None}
        )
    (folder / "workspace.yaml").write_text(as_yaml(workspace))
    for name in NECK.cameras:
        (folder / name).mkdir(exist_ok=True)
        (folder / f"{name}.yaml").write_text(as_yaml(CameraFile.of(lens)))


def render_scene(folder: Path, kind: str, lens: Lens, count: int, rng: np.random.Generator) -> None:
    room = Room(lens, rng)
    moments = list(_moments(kind, room, count, rng))
    folder.mkdir(parents=True, exist_ok=True)
    write_setup(folder, room, lens, None if kind == "neck" else moments[0].joints)
    truth, shown, pictures = [], None, {}
    for number, moment in enumerate(tqdm(moments, desc=folder.name, unit="frame")):
        state = np.hstack([moment.target, moment.head, moment.joints, moment.closure]).tobytes()
        if state != shown:
            room.pose(moment.head, moment.target, moment.closure)
            poses = NECK.kinematics.camera_poses(moment.joints)
            shown, pictures = state, {name: room.photograph(name, pose) for name, pose in poses.items()}
        for name, picture in pictures.items():
            (folder / name / f"{number:03}.jpg").write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
        origin = room.eyes(moment.head)
        truth.append(
            {
                "image": f"{number:03}.jpg",
                "stamp": round(number / RATE, 4),
                "looking_at": moment.looking_at,
                "target": moment.target.round(4).tolist(),
                "origin": origin.round(4).tolist(),
                "direction": unit(moment.target - origin).round(5).tolist(),
                "closure": moment.closure,
                "joints": moment.joints.round(5).tolist(),
            }
        )
    with replacing(folder / "truth.jsonl") as scratch:
        scratch.write_text("".join(json.dumps(line) + "\n" for line in truth))


def render_scenes(folder: Path, kind: str, lens: Lens, people: Sequence[int], count: int, seed: int) -> None:
    """Render those of the numbered people whose folder has no truth yet."""
    for number in people:
        scene = folder / f"person{number}"
        if not (scene / "truth.jsonl").exists():
            render_scene(scene, kind, lens, count, np.random.default_rng([STREAM, seed, number]))


def render_sheets(folder: Path, lens: Lens, people: Sequence[int], seed: int, page: Image, size: Numbers) -> None:
    """The room of each person's `sequence`, from the same cameras, with the sheet lying among the balls."""
    for number in people:
        rng = np.random.default_rng([STREAM, seed, number])
        room = Room(lens, rng)
        moment = next(_moments("sequence", room, 1, rng))
        room.pose(moment.head, moment.target, moment.closure)
        room.lay(page, size, lying_at(*SHEET_CENTRE, thickness=1e-4))
        for name, pose in NECK.kinematics.camera_poses(moment.joints).items():
            with replacing(folder / f"person{number}" / f"sheet_{name}.jpg") as scratch:
                scratch.write_bytes(
                    cv2.imencode(".jpg", room.photograph(name, pose), (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
                )
