"""A person at a table with balls on it, photographed through any lens."""

from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Angles, Image, Numbers, Vector, Vectors
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View, sample_at
from nico_gaze.scene.workspace import Table, TableObject
from nico_gaze.synthesis import studio
from nico_gaze.synthesis.figure import Expression, Figure, heading, turned
from nico_gaze.synthesis.meshes import Mesh, lathe, smoothstep

BALL_COLOURS = {
    "red": (0.7, 0.03, 0.02),
    "green": (0.04, 0.45, 0.06),
    "blue": (0.03, 0.1, 0.7),
    "yellow": (0.8, 0.65, 0.03),
    "white": (0.8, 0.8, 0.8),
    "purple": (0.3, 0.04, 0.5),
}
BALL_SIZE = 0.05
INK, PAPER = 0.04, 0.8  # the shares of the light that they give back
HEAD_RADIUS = 0.2  # of the part of the picture that changes when the head turns
BACKDROP = Lens((1536, 768), (600.0, 600.0), (767.5, 383.5), "equidistant", (0.0,) * 4)
MARGIN = 20  # pixels around a retouched part, over which it fades into the old picture
BLEND = (61, 61)  # pixels over which its brightness is matched to the old picture's


@dataclass(frozen=True)
class Layout:
    neck: tuple[float, float, float]  # the person's, on average
    rows: tuple[float, float]  # how far the balls lie from the robot
    table: Table
    table_colour: tuple[float, float, float] = (0.42, 0.27, 0.14)


USUAL_LAYOUT = Layout(neck=(1.02, 0, 0.38), rows=(0.34, 0.56), table=Table(center=(0.38, 0), size=(0.76, 1.2)))


class Room:
    def __init__(self, lens: Lens, rng: np.random.Generator, layout: Layout = USUAL_LAYOUT) -> None:
        self._lens = lens
        self._stage = stage = studio.Studio(str(rng.choice(studio.SKIES[:5])), rng.uniform(0.4, 0.7))
        stage.set_lamp(0, turned(np.pi + rng.normal(0, 0.6), rng.uniform(0.3, 0.9))[:, 0], rng.uniform(0.8, 2), 0.6)
        stage.set_lamp(1, turned(np.pi + rng.normal(0, 0.3), 0.1)[:, 0], rng.uniform(0.2, 0.7), 0.5)
        self.figure = Figure(stage, rng, lowest=-0.75, hairs=12000)
        self._body = turned(np.pi + rng.normal(0, 0.08), -0.05)
        self._neck = rng.normal(layout.neck, [0.03, 0.08, 0.025])
        self.table = layout.table
        places = [(x, y) for x in layout.rows for y in (0.22, 0, -0.22)] + rng.uniform(-0.015, 0.015, (6, 2))
        self.objects = tuple(
            TableObject(id=f"{colour}_ball", position=(x, y, BALL_SIZE / 2), size=(BALL_SIZE,) * 3)
            for colour, (x, y) in zip(BALL_COLOURS, places.round(3).tolist(), strict=True)
        )
        self._furnish(np.array(layout.table_colour))
        self._details = [(self._neck + self._body @ [0.04, 0, 0], HEAD_RADIUS)]  # centres and radii
        self._rays = lens.unproject(np.stack(np.meshgrid(*map(np.arange, lens.size)), -1))
        self._backdrop_pixels = np.nan_to_num(BACKDROP.project(self._rays), nan=-1e4).astype(np.float32)
        self._backdrops: dict[str, tuple[bytes, Image]] = {}

    def _furnish(self, table_colour: Numbers) -> None:
        corners = self.table.center + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * self.table.size / 2
        top = Mesh(np.pad(corners, ((0, 0), (0, 1))), np.arange(4)[None], table_colour)
        self._stage.add(top, studio.opaque(0.5, 0.02))
        arc = np.linspace(1e-3, np.pi, 16)
        self._balls = {}
        for thing, colour in zip(self.objects, BALL_COLOURS.values(), strict=True):
            ball = lathe(BALL_SIZE / 2 * np.sin(arc), BALL_SIZE / 2 * np.cos(arc), np.array(colour))
            self._balls[thing.id] = self._stage.add(ball, studio.opaque(0.3, 0.04))
        self.move({thing.id: np.array(thing.position) for thing in self.objects})

    @property
    def body(self) -> Pose:
        """Of the unposed figure."""
        return Pose(self._body, self._neck - self._body @ self.figure.neck)

    def shift_chair(self, step: Vector) -> None:
        self._neck = self._neck + step
        self._details[0] = self._details[0][0] + step, HEAD_RADIUS

    def move(self, places: dict[str, Vector]) -> None:
        for name, place in places.items():
            studio.place(self._balls[name], np.eye(3), place)

    def lay(self, page: Image, size: Numbers, pose: Pose) -> None:
        """A printed page, given in grey, with its centre at `pose`."""
        uvs = np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]])
        corners = pose.apply(np.pad((uvs - 0.5) * size * [1, -1], ((0, 0), (0, 1))))
        paper = studio.opaque(0.6, 0, detail=INK + (PAPER - INK) * page / 255)
        self._stage.add(Mesh(corners, np.arange(4)[None], np.ones(3)), paper, uvs)
        self._details.append((pose.position, 0.7 * float(np.linalg.norm(size))))

    def eyes(self, head_angles: Angles) -> Vector:
        """The point between the eyes, with the head at this yaw, pitch and roll from facing the robot."""
        return self._neck - turned(*(head_angles + np.array([np.pi, 0, 0]))) @ self.figure.neck

    def head_toward(self, target: Vector, rng: np.random.Generator) -> Angles:
        """The head makes a part of each look, and the eyes the rest."""
        gaze = heading((target - self.eyes(np.zeros(3))) * [-1, -1, 1])
        return np.append(gaze * rng.uniform(0.3, 0.7, 2), 0) + rng.normal(0, 0.06, 3)

    def head_outline(self, head_angles: Angles) -> Vectors:
        """Points of all that moves with the head."""
        head = np.vstack([self.figure.skin[self.figure.topology.head_weight > 0.05], self.figure.hair])
        return head[::10] @ turned(*(head_angles + np.array([np.pi, 0, 0]))).T + self.eyes(head_angles)

    def pose(self, head_angles: Angles, target: Vector, closure: float, offsets: Vectors | None = None) -> None:
        rotation = turned(*(head_angles + np.array([np.pi, 0, 0])))
        self.figure.pose(rotation, self.eyes(head_angles), target, Expression(closure=closure), self._body, offsets)

    def photograph(self, name: str, camera: Pose) -> Image:
        """The room is rendered once for each camera pose, and the head and any page, more finely, every time."""
        key = camera.rotation.tobytes() + camera.position.tobytes()
        if name not in self._backdrops or self._backdrops[name][0] != key:
            room = self._stage.render(
                camera.rotation, camera.position, BACKDROP.size, BACKDROP.focal[0], 4, fisheye=True
            )
            self._backdrops[name] = key, sample_at(room, self._backdrop_pixels)
        picture = self._backdrops[name][1].copy()
        for centre, radius in self._details:
            self._sharpen(picture, camera, camera.inverse().apply(centre), radius)
        return studio.develop(picture, 1.0)

    def retouch(self, picture: Image, camera: Pose, points: Vectors, fineness: float, samples: int) -> None:
        """Renders the part of a photograph that shows `points` anew, with `fineness` pixels for each along a line."""
        rays = unit(camera.inverse().apply(points))
        focal = self._lens.focal[0] * fineness
        rotation = optical_frame(rays.min(0) + rays.max(0))
        for _ in range(2):
            spots = View(rotation, focal, (1, 1)).pixels(rays)
            rotation = optical_frame(rotation @ [*(spots.min(0) + spots.max(0)) / 2, focal])
        width, height = (np.ptp(spots, axis=0) + 2 * MARGIN).astype(int).tolist()
        view = View(rotation, focal, (width, height))
        close_up = self._stage.render(camera.rotation @ rotation, camera.position, view.size, focal, samples)

        covered = view.source_pixels(self._lens)
        (left, top), (right, bottom) = np.maximum([covered.min((0, 1)), covered.max((0, 1))], 0).astype(int)
        part = picture[top:bottom, left:right]
        pixels = np.nan_to_num(view.pixels(self._rays[top:bottom, left:right]), nan=-1e4).astype(np.float32)
        inside = (view.centre - np.abs(pixels - view.centre)).min(-1)
        weight = smoothstep(inside, 2, MARGIN)[..., None]
        fresh = cv2.remap(studio.develop(close_up, 1.0), pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC)
        # Few samples come out darker, and soft shadows reach further than the part, so it is matched along its rim.
        rim = np.broadcast_to(weight * (1 - weight), part.shape)
        step, spread = (
            cv2.blur(cv2.blur(plane, BLEND), BLEND) for plane in (rim * (part - fresh.astype(np.float32)), rim.copy())
        )
        part[:] = np.clip(weight * (fresh + step / (spread + 0.004)) + (1 - weight) * part + 0.5, 0, 255)

    def _sharpen(self, picture: Image, camera: Pose, centre: Vector, radius: float) -> None:
        """Blends in a close-up. `centre` is in the camera's frame."""
        focal = self._lens.focal[0] * 1.15
        side = int(2 * focal * radius / np.linalg.norm(centre))
        view = View(optical_frame(centre), focal, (side, side))
        close_up = self._stage.render(camera.rotation @ view.rotation, camera.position, view.size, focal, 6)
        pixels = np.nan_to_num(view.pixels(self._rays), nan=-1e4).astype(np.float32)
        weight = smoothstep(np.linalg.norm(pixels - view.centre, axis=-1), 0.49 * side, 0.44 * side)[..., None]
        picture += weight * (cv2.remap(close_up, pixels[..., 0], pixels[..., 1], cv2.INTER_CUBIC) - picture)
