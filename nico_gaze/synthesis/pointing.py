"""A stereo film of trials in which a person points, rests their hands or moves an object, with exact truth."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from nico_gaze.defaults import Camera
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Angles, Image, Vector, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.scene.workspace import Table
from nico_gaze.synthesis.film import RATE, Truth
from nico_gaze.synthesis.limbs import Limb
from nico_gaze.synthesis.room import BALL_SIZE, Layout, Room
from nico_gaze.synthesis.scenes import NECK, write_setup
from nico_gaze.synthesis.trials import Look, Script, State

STREAM = 3
# The person sits up to the table, so that their forearms lie on it and the nearer row is within reach.
LAYOUT = Layout(neck=(0.98, 0, 0.44), rows=(0.38, 0.58), table=Table(center=(0.42, 0), size=(0.84, 1.2)))
SEAT = 0.61  # the shoulders are most of an arm's length behind this x
TABLE_COLOURS = ((0.42, 0.27, 0.14), (0.6, 0.6, 0.57), (0.04, 0.16, 0.45), (0.16, 0.16, 0.17))
SIDES = {"left": 1, "right": -1}
CORNERS = np.array(list(product((-1, 1), repeat=3)))
HEAD_QUALITY, BODY_QUALITY = (1.15, 4), (0.9, 2)  # pixels for each of the camera's along a line, and samples in each


class Shoot:
    """One person's room and script."""

    def __init__(self, lens: Lens, count: int, rng: np.random.Generator) -> None:
        self.room = room = Room(
            lens, rng, replace(LAYOUT, table_colour=TABLE_COLOURS[rng.integers(len(TABLE_COLOURS))])
        )
        # People pull their chair up until the nearer objects are within reach.
        arm = Limb(room.figure, room.body, 1).arm
        room.shift_chair(np.array([SEAT + 0.88 * arm.length - arm.shoulder[0], -room.body.position[1] / 2, 0]))
        self._limbs = [Limb(room.figure, room.body, side) for side in SIDES.values()]
        bare = rng.choice([0.03, 0.06, 0.15])
        for limb in self._limbs:
            room.figure.repaint(limb.vertices, limb.dress(bare, rng))
        self.joints = self._frame_all(rng.normal(0, 0.05))
        self.cameras = NECK.kinematics.camera_poses(self.joints)

        def look(name: str, target: Vector) -> Look:
            head = room.head_toward(target, rng)
            return Look(name, target, head, room.eyes(head))

        robot = np.mean([pose.position for pose in self.cameras.values()], 0)
        self.script = Script([limb.arm for limb in self._limbs], room.table, room.objects, robot, look, count, rng)

    def _frame_all(self, yaw: float) -> Angles:
        """The robot looks halfway between the top of the head and the nearest object."""
        edges = np.array([self.room.eyes(np.zeros(3)) + [0, 0, 0.13], [LAYOUT.rows[0] - BALL_SIZE / 2, 0, 0]])
        pitch = 0.3
        for _ in range(3):  # the cameras move as the head tips
            x, _, z = (edges - NECK.kinematics.camera_poses(np.array([yaw, pitch]))[Camera.LEFT].position).T
            pitch = -np.arctan2(z, x).mean()
        return np.array([yaw, pitch])

    def truth(self, state: State) -> Truth:
        look = state.look
        hands = [
            {
                "side": side,
                "gesture": act.gesture,
                "target": act.target,
                "joints": limb.arm.joints(act.pose).round(4).tolist(),
            }
            for side, limb, act in zip(SIDES, self._limbs, state.hands, strict=True)
        ]
        return {
            "looking_at": look.name,
            "target": look.target.round(4).tolist(),
            "origin": look.eyes.round(4).tolist(),
            "direction": unit(look.target - look.eyes).round(5).tolist(),
            "hands": hands,
            "held": next((act.target for act in state.hands if act.gesture == "holding"), None),
            "objects": {name: place.round(4).tolist() for name, place in state.places.items()},
        }

    def pose(self, state: State) -> None:
        offsets = np.zeros_like(self.room.figure.skin)
        for limb, act in zip(self._limbs, state.hands, strict=True):
            offsets[limb.vertices] += limb.posed(act.pose)[1]
        self.room.pose(state.look.head, state.look.target, 0, offsets)
        self.room.move(state.places)

    def changes(self, before: State | None, state: State) -> list[tuple[Vectors, tuple[float, int]]]:
        """Points around each part that looks different, and how finely to render it. With no `before`, all parts."""
        both = (before or state, state)
        parts = []
        for index, limb in enumerate(self._limbs):
            if not before or before.hands[index].pose is not state.hands[index].pose:
                skin = np.vstack([limb.posed(one.hands[index].pose)[0] for one in both])
                hands = np.vstack([limb.arm.joints(one.hands[index].pose) for one in both])
                parts.append(np.vstack([skin, hands * [1, 1, 0]]))  # the shadow lies below the hand
        for name in state.places:
            if before and before.places[name] is not state.places[name]:
                ball = np.vstack([one.places[name] + CORNERS * BALL_SIZE * 0.7 for one in both])
                parts = [np.vstack([ball, *parts])]
        changes = [(points, BODY_QUALITY) for points in parts]
        if not before or before.look is not state.look:
            heads = [self.room.head_outline(one.look.head) for one in both]
            changes.append((np.vstack(heads), HEAD_QUALITY))
        return changes


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _key(state: State) -> tuple[int, ...]:
    """States that share their parts look the same."""
    return id(state.look), *(id(act.pose) for act in state.hands), *map(id, state.places.values())


def _photograph(shoot: Shoot, states: dict[str, State], folder: Path) -> None:
    """Each picture is an earlier one, with the parts that differ rendered anew. Those on the disk are kept."""
    earlier: list[tuple[State, dict[Camera, Image]]] = []  # the first, and the last
    for name, state in tqdm(states.items(), desc=folder.name, unit="pose"):
        paths = {camera: folder / camera / name for camera in shoot.cameras}
        if all(path.exists() for path in paths.values()):
            pictures = {camera: np.asarray(cv2.imread(str(path))) for camera, path in paths.items()}
        else:
            shoot.pose(state)
            if earlier:
                before, old = min(earlier, key=lambda shown: len(shoot.changes(shown[0], state)))
                pictures = {camera: picture.copy() for camera, picture in old.items()}
            else:
                before, pictures = (
                    None,
                    {camera: shoot.room.photograph(camera, pose) for camera, pose in shoot.cameras.items()},
                )
            for (points, quality), (camera, pose) in product(shoot.changes(before, state), shoot.cameras.items()):
                shoot.room.retouch(pictures[camera], pose, points, *quality)
            for camera, path in paths.items():
                _write(path, cv2.imencode(".jpg", pictures[camera])[1].tobytes())
        earlier[1:] = [(state, pictures)]


def render_film(folder: Path, lens: Lens, count: int, rng: np.random.Generator) -> None:
    shoot = Shoot(lens, count, rng)
    folder.mkdir(parents=True, exist_ok=True)
    write_setup(folder, shoot.room, lens, shoot.joints)
    names: dict[tuple[int, ...], str] = {}
    states, truth, first = {}, [], 0
    for state, frames in shoot.script.steps:
        name = names.setdefault(_key(state), f"{len(names):03}.jpg")
        states[name] = state
        truth.append({"image": name, "stamp": round(first / RATE, 4), "frames": frames, **shoot.truth(state)})
        first += frames
    _photograph(shoot, states, folder)
    for name, lines in (("trials", shoot.script.trials), ("truth", truth)):
        _write(folder / f"{name}.jsonl", "".join(json.dumps(line) + "\n" for line in lines).encode())


def render_films(folder: Path, lens: Lens, people: Sequence[int], count: int, seed: int) -> None:
    """Render those of the numbered people whose folder has no truth yet."""
    for number in people:
        film = folder / f"person{number}"
        if not (film / "truth.jsonl").exists():
            render_film(film, lens, count, np.random.default_rng([STREAM, seed, number]))
