"""Lids that fit the eyeball and follow the gaze, differently from person to person."""

from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.geometry.arrays import Vector, Vectors
from nico_gaze.synthesis.meshes import smoothstep
from nico_gaze.synthesis.recipe import LidShapes
from nico_gaze.synthesis.topology import LidRegion
from nico_gaze.synthesis.traits import Traits

PUPIL_DEPTH = 0.011  # from the eyeball's centre to where the pupil appears


@dataclass(frozen=True)
class LidStyle:
    upper: float  # lash lines' heights above the pupil, looking straight ahead
    lower: float
    upper_follow: float  # how much of the pupil's vertical travel each lid makes
    lower_follow: float
    corner_follow: float
    roundness: float  # below 1, the lids move nearly as much at the sides as in the middle
    crease_height: float
    crease_depth: float
    hood: float  # how far the skin above the crease hangs over it
    inner_reach: float  # how far the inner corner is drawn toward the nose
    outer_lift: float
    stretch: float  # how much wider than MakeHuman's the eye is
    outer_wrap: float  # how far the outer corner is drawn back around the eyeball

    def unsculpted(self, lower: float) -> "LidStyle":
        return replace(self, lower=lower, corner_follow=0, inner_reach=0, outer_lift=0, stretch=0, outer_wrap=0)


def draw_lid_style(person: Traits, shapes: LidShapes, rng: np.random.Generator) -> LidStyle:
    asian = person.ancestry[1]
    single_lid = rng.random() < 0.6 * asian
    return LidStyle(
        upper=float(np.clip(rng.normal(*shapes.upper) - 0.0011 * asian - 0.0005 * person.age, 0.0015, 0.0058)),
        lower=rng.normal(*shapes.lower) + 0.0005 * asian,
        upper_follow=rng.uniform(*shapes.upper_follow),
        lower_follow=rng.uniform(*shapes.lower_follow),
        corner_follow=rng.uniform(*shapes.corner_follow),
        roundness=rng.uniform(*shapes.roundness),
        crease_height=rng.uniform(0.0018, 0.0055 - 0.002 * asian),
        crease_depth=0.0 if single_lid else rng.uniform(*shapes.crease_depth),
        hood=rng.uniform(0.5, 1) if single_lid else rng.beta(1, 2),
        inner_reach=rng.uniform(0, 0.003 - 0.001 * asian),
        outer_lift=rng.normal(-0.0009 + 0.0003 * asian, 0.0007),
        stretch=rng.uniform(*shapes.stretch),
        outer_wrap=rng.uniform(*shapes.outer_wrap),
    )


def lid_heights(style: LidStyle, pitch: float, squint: float, closure: float) -> tuple[float, float]:
    """Heights of the upper and lower lash line above the eyeball's centre."""
    travel = PUPIL_DEPTH * np.sin(pitch)
    lower = style.lower + style.lower_follow * travel + 0.002 * max(squint, -0.2)
    upper = style.upper + style.upper_follow * travel * (0.8 if travel > 0 else 1) - 0.0011 * squint
    # People who look far down still have to see past their lids.
    lower = min(lower, travel - 0.0007)
    upper = max(upper, travel + 0.0009)
    lower += 0.0008 * closure
    return upper + closure * (lower - upper), lower


class Lids:
    """The lids of one eye."""

    def __init__(self, region: LidRegion, style: LidStyle, side: int, centre: Vector, radius: float) -> None:
        self.region, self.style, self.side, self.centre, self.radius = region, style, side, centre, radius
        reach = 0.010 + (0.002 + style.crease_height) * region.upperness
        self._mobility = smoothstep(region.distance, reach, 0.0015)

    def sculpt(self, skin: Vectors) -> None:
        """Give the eye its corners and hood, in place."""
        region, style = self.region, self.style
        ring, points = skin[region.ring], skin[region.vertices]
        inner, outer = ring[(self.side * ring[:, 1]).argmin()], ring[(self.side * ring[:, 1]).argmax()]
        for corner, shift in (
            (inner, [0, -self.side * style.inner_reach, 0]),
            (outer, [-style.outer_wrap, 0, style.outer_lift]),
        ):
            points += np.exp(-((points - corner) ** 2).sum(1, keepdims=True) / 0.007**2) * shift
        points[:, 1] += style.stretch * (points[:, 1] - self.centre[1]) * smoothstep(region.distance, 0.014, 0.002)
        above = region.distance - style.crease_height
        groove = np.exp(-((above / 0.0007) ** 2)) * region.upperness
        fold = smoothstep(above, 0, 0.0018) * smoothstep(above, 0.013, 0.003) * region.upperness
        points += np.outer(groove, [-0.0006 * style.crease_depth, 0, 0])
        points += np.outer(fold, [0.0018 * style.hood, 0, -0.0014 * style.hood])
        skin[region.vertices] = points

    def move(self, skin: Vectors, heights: tuple[float, float], yaw: float, pitch: float) -> None:
        """Turn the lids about the eyeball, in place, until the lash lines lie at `heights`."""
        region, style = self.region, self.style
        x, y, z = (skin[region.ring] - self.centre).T
        lines = [np.flatnonzero(lid)[y[lid].argsort()] for lid in (region.upper, ~region.upper)]
        tops, bottoms = (np.interp(np.append(y, 0), y[line], z[line]) for line in lines)
        opening = np.clip((tops - bottoms)[:-1] / (tops - bottoms)[-1], 0, 1.2)
        corner_drop = style.corner_follow * PUPIL_DEPTH * np.sin(pitch)
        lower_shift = (heights[1] - bottoms[-1] - corner_drop) * opening**style.roundness + corner_drop
        # The lids are highest over the cornea, wherever it points.
        gap = (heights[0] - heights[1]) * opening * (1 + 14 * y * np.sin(yaw))
        wanted = bottoms[:-1] + lower_shift + gap * region.upper
        arm = np.maximum(np.hypot(x, z), 0.009)
        turn = np.arcsin(np.clip(wanted / arm, -0.9, 0.9)) - np.arcsin(np.clip(z / arm, -0.9, 0.9))

        angle = (region.follows @ turn) * self._mobility
        x, y, z = (skin[region.vertices] - self.centre).T
        points = np.stack([x * np.cos(angle) - z * np.sin(angle), y, x * np.sin(angle) + z * np.cos(angle)], 1)
        radii = np.linalg.norm(points, axis=1)
        gaze = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
        clearance = self.radius + 0.0009 + 0.0012 * smoothstep(points @ gaze / radii, 0.75, 0.98)
        lift = np.where(region.distance >= 0, np.maximum(clearance / radii, 1), 1)
        skin[region.vertices] = self.centre + points * lift[:, None]
