"""A whole posable person in the studio."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Angles, Numbers, RotationMatrix, Vector, Vectors
from nico_gaze.synthesis import makehuman, studio
from nico_gaze.synthesis.eyeball import draw_eyeball
from nico_gaze.synthesis.eyewear import draw_eyewear
from nico_gaze.synthesis.hair import Brows, Lashes, head_hair
from nico_gaze.synthesis.lids import Lids, draw_lid_style, lid_heights
from nico_gaze.synthesis.meshes import Mesh, join, vertex_normals
from nico_gaze.synthesis.recipe import USUAL, RenderRecipe
from nico_gaze.synthesis.skin import paint_detail, paint_skin, scalp_mask, texture_coordinates
from nico_gaze.synthesis.topology import SIDES, LidRegion, eye_centres, topology
from nico_gaze.synthesis.traits import draw_shape, draw_traits

# Eyeballs in the lids' opening; at MakeHuman's height; or that, with its own corners and lower lids too.
EyeKind = Literal["seated", "loose", "stock"]

FACE_UNITS = {
    "smile": ("mouthSmileLeft", "mouthSmileRight", "cheekSquintLeft", "cheekSquintRight"),
    "frown": ("browDownLeft", "browDownRight"),
    "surprise": ("browInnerUp", "browOuterUpLeft", "browOuterUpRight"),
    "speech": ("jawOpen",),
}


@dataclass(frozen=True)
class Expression:
    units: dict[str, float] = field(default_factory=dict)  # amounts of FACE_UNITS
    squint: float = 0.0  # below 0 the eyes are wide
    closure: float = 0.0  # 1 is shut


def turned(yaw: float, pitch: float, roll: float = 0.0) -> RotationMatrix:
    """A rotation of something that faces +x: +yaw to its left, +pitch up."""
    return Rotation.from_euler("ZYX", [yaw, -pitch, roll]).as_matrix()


def heading(direction: Vector) -> Angles:
    """The (yaw, pitch) that `turned` needs to point +x along `direction`."""
    x, y, z = direction
    level = np.hypot(x, y)
    yaw, pitch = np.arctan2(y, x), np.arctan2(z, level)
    return np.array([yaw, pitch])


def _lid_middles(skin: Vectors, region: LidRegion) -> Numbers:
    """The upper and the lower lash line, halfway between the corners."""
    ring = skin[region.ring]
    halfway = (ring[:, 1].min() + ring[:, 1].max()) / 2
    lines = (line[line[:, 1].argsort()] for line in (ring[region.upper], ring[~region.upper]))
    return np.array([[np.interp(halfway, line[:, 1], axis) for axis in line.T] for line in lines])


class Figure:
    def __init__(
        self,
        stage: studio.Studio,
        rng: np.random.Generator,
        lowest: float,
        hairs: int,
        eyes: EyeKind = "seated",
        recipe: RenderRecipe = USUAL,
    ) -> None:
        self.person = person = draw_traits(recipe.population, rng)
        self.topology = mesh = topology(lowest)
        shape = draw_shape(person, rng)
        self._eyeball = eyeball = draw_eyeball(person, rng)
        self._style = draw_lid_style(person, recipe.lids, rng)

        # MakeHuman's helper eyeballs are too large, so ours are set against the lids instead.
        skin = mesh.drape(mesh.subdivide @ shape)
        centres = eye_centres(shape)
        lid_fronts = [np.sort(skin[lid.ring, 0])[-12:].mean() for lid in mesh.lids]
        depth = np.mean(lid_fronts) - eyeball.radius - rng.uniform(0.0008, 0.0018)
        # In the lids' opening they also sit 2 mm higher in most men than in women, which is worth 10° of gaze.
        upper, lower = np.mean([_lid_middles(skin, lid)[:, 2] for lid in mesh.lids], 0)
        height = {"seated": (upper + lower) / 2 + 0.0021, "loose": 0, "stock": -0.0003}[eyes]
        origin = np.array([depth, 0, rng.normal(height, 0.0004)])
        if eyes == "stock":
            self._style = self._style.unsculpted(lower - origin[2])
        self.skin, self.shape = skin - origin, shape - origin  # the second has MakeHuman's vertices and joints
        self.neck = shape[makehuman.vertex_group("joint-head")].mean(0) - origin
        half_distance = centres[1, 1] + rng.normal(0, 0.0004)
        self.eyes = np.outer(SIDES, [0, half_distance, 0])
        self._lids = [
            Lids(region, self._style, side, centre, eyeball.radius)
            for region, side, centre in zip(mesh.lids, SIDES, self.eyes, strict=True)
        ]
        for lids in self._lids:
            lids.sculpt(self.skin)
        self._units = {
            name: mesh.subdivide @ sum(makehuman.target(part) for part in parts) for name, parts in FACE_UNITS.items()
        }
        self._dress(stage, rng, hairs)

    def _dress(self, stage: studio.Studio, rng: np.random.Generator, hairs: int) -> None:
        person, mesh, skin = self.person, self.topology, self.skin
        normals = vertex_normals(skin, mesh.quads)
        scalp = scalp_mask(mesh, rng.uniform(0.052, 0.07))
        glow = 0.12 * rng.beta(1, 2)
        self.colours = paint_skin(mesh, person, self._style, scalp, rng)
        self._skin_object = stage.add(
            Mesh(skin, mesh.quads, self.colours),
            studio.opaque(rng.uniform(0.33, 0.6), rng.uniform(0.015, 0.05), glow, paint_detail(person, rng)),
            texture_coordinates(mesh),
        )
        self._brows, self._lashes = Brows(mesh, normals, person, rng), Lashes(person, rng)
        self._hairs_object = stage.add(self._face_hairs(skin), studio.opaque(0, 0))
        hair = head_hair(skin, normals, scalp, person, hairs, rng)
        self.hair = hair.vertices
        self._worn = [stage.add(hair, studio.opaque(0.45, 0.015))]
        if person.eyewear != "none":
            bridge = skin[(np.abs(skin[:, 1]) < 0.004) & (np.abs(skin[:, 2]) < 0.006), 0].max()
            frame, lenses = draw_eyewear(person.eyewear, self.eyes[1, 1], bridge, rng)
            self._worn.append(stage.add(frame, studio.opaque(0.25, rng.uniform(0.02, 0.15))))
            if lenses is not None:
                reflection = rng.uniform(0.004, 0.09) * rng.uniform(0.5, 1, 3)
                self._worn.append(stage.add(lenses, studio.spectacle_lens(reflection)))
        parts = (
            (self._eyeball.sclera, studio.opaque(0.12, 0.03, glow * rng.uniform(0.2, 1.3))),
            (self._eyeball.iris, studio.opaque(0, 0, glow)),
            (self._eyeball.cornea, studio.cornea()),
        )
        self._eye_objects = [[stage.add(*part) for part in parts] for _ in SIDES]

    def _face_hairs(self, skin: Vectors) -> Mesh:
        return join([self._brows.mesh(skin), *(self._lashes.mesh(skin, lids) for lids in self._lids)])

    def repaint(self, vertices: Numbers, colours: Numbers) -> None:
        self.colours[vertices] = colours
        studio.paint(self._skin_object, self.colours)

    def pose(
        self,
        rotation: RotationMatrix,
        position: Vector,
        target: Vector,
        expression: Expression,
        body: RotationMatrix | None = None,
        offsets: Vectors | None = None,
    ) -> Numbers:
        """Place the head, and the body's rotation about the neck, with both eyes on `target`.

        `offsets` then move the skin's vertices, along the world's axes.
        Returns world points for each eye: the image-left and image-right corner, the middle of
        the upper and of the lower lid, and the centre of the iris.
        """
        skin = self.skin + sum(amount * self._units[name] for name, amount in expression.units.items())
        target_in_head = (target - position) @ rotation
        landmarks = []
        for lids, parts in zip(self._lids, self._eye_objects, strict=True):
            yaw, pitch = heading(target_in_head - lids.centre)
            lids.move(skin, lid_heights(self._style, pitch, expression.squint, expression.closure), yaw, pitch)
            eye = turned(*([yaw, pitch] + self.person.axis_offset * [lids.side, 1]))
            for part in parts:
                studio.place(part, rotation @ eye, position + rotation @ lids.centre)
            ring = skin[lids.region.ring]
            corners = ring[[ring[:, 1].argmin(), ring[:, 1].argmax()]]
            middles = _lid_middles(skin, lids.region)
            landmarks.append([*corners, *middles, lids.centre + eye[:, 0] * self._eyeball.iris_depth])
        studio.reshape(self._hairs_object, self._face_hairs(skin).vertices)
        if body is not None:
            with_body = (skin - self.neck) @ (rotation.T @ body).T + self.neck
            skin = with_body + self.topology.head_weight[:, None] * (skin - with_body)
        if offsets is not None:
            skin = skin + offsets @ rotation
        studio.reshape(self._skin_object, skin)
        for thing in (self._skin_object, self._hairs_object, *self._worn):
            studio.place(thing, rotation, position)
        return np.array(landmarks) @ rotation.T + position
