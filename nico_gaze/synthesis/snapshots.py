"""Random moments to photograph: where a person looks, from where they are seen, in what light."""

from dataclasses import dataclass

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import RotationMatrix, Vector
from nico_gaze.geometry.directions import cross, optical_frame
from nico_gaze.synthesis.figure import Expression, heading, turned
from nico_gaze.synthesis.recipe import USUAL, Gazes, Light, shares
from nico_gaze.synthesis.studio import SKIES, Studio

SHUT_CLOSURE = 0.62  # from here on the pupil is covered


@dataclass(frozen=True)
class Snapshot:
    """World poses, with the point between the eyes at the origin."""

    head: RotationMatrix
    target: Vector
    view: RotationMatrix  # the camera's optical frame: aimed at the origin, with the eyes level
    distance: float
    expression: Expression


def draw_expression(rng: np.random.Generator, gazes: Gazes = USUAL.gazes) -> Expression:
    units = {
        name: rng.uniform(0, most) * (rng.random() < gazes.expression)
        for name, most in (("smile", 0.9), ("frown", 0.7), ("surprise", 0.7), ("speech", 0.3))
    }
    squint = rng.normal(0, 0.17) + 0.9 * units["smile"] + 0.5 * units["frown"] - 0.9 * units["surprise"]
    closures = [0, rng.uniform(0.1, 0.45), rng.uniform(SHUT_CLOSURE, 1), 1]  # open, drowsy, in a blink, shut
    return Expression(units, squint, float(rng.choice(closures, p=shares(gazes.lids))))


def draw_snapshot(rng: np.random.Generator, gazes: Gazes) -> Snapshot:
    """A look goes down to a table, stays near the camera, or goes anywhere."""
    at_table, near_camera, _ = np.cumsum(shares(gazes.kinds))
    for _ in range(1000):
        kind = rng.random()
        if kind < at_table:
            lowest, likeliest, highest = sorted(gazes.table_pitch)
            gaze = np.array([rng.normal(0, gazes.table_yaw_spread), rng.triangular(lowest, likeliest, highest)])
        elif kind < near_camera:
            gaze = rng.normal([0, -1], gazes.camera_spread)
        else:
            gaze = np.array([rng.uniform(*gazes.anywhere_yaw), rng.uniform(*gazes.anywhere_pitch)])
        head_spread = [22, 9] if at_table <= kind < near_camera else [10, 7]
        head = gaze * rng.uniform(*gazes.head_share, 2) + rng.normal(0, head_spread)
        rotation = turned(*np.radians([*head, rng.normal(0, 6)]))
        direction = turned(*np.radians(gaze))[:, 0]
        eye_yaw, eye_pitch = np.degrees(heading(direction @ rotation))
        if np.hypot(eye_yaw / 46, eye_pitch / (46 if eye_pitch < 0 else 28)) < 1 and abs(gaze[0]) < 65:
            break
    else:
        raise GazeError("the recipe asks for looks that no eyes can make")
    toward_camera = turned(*np.radians(rng.normal([0, -3], [6, 6])))[:, 0]
    spin = turned(rng.uniform(0, 2 * np.pi), 0)  # brings another part of the sky in front of the face
    return Snapshot(
        head=spin @ rotation,
        target=spin @ direction * np.exp(rng.uniform(np.log(0.35), np.log(3))),
        view=spin @ optical_frame(-toward_camera, cross(-toward_camera, rotation[:, 1])),
        distance=rng.uniform(*gazes.camera_distance),
        expression=draw_expression(rng, gazes),
    )


def draw_studio(rng: np.random.Generator, light: Light = USUAL.light) -> Studio:
    return Studio(str(rng.choice(SKIES)), rng.uniform(*light.sky))


def draw_lamps(stage: Studio, view: RotationMatrix, rng: np.random.Generator, light: Light = USUAL.light) -> None:
    """A key lamp, often overhead, and a weaker fill near the camera."""
    facing = heading(-view[:, 2])[0]
    key = turned(facing + rng.normal(0, 0.8), rng.uniform(-0.1, 1.15))[:, 0]
    fill = turned(facing + rng.normal(0, 0.5), rng.normal(0.1, 0.3))[:, 0]
    stage.set_lamp(0, key, light.key_lamp * rng.beta(1.2, 1.8), rng.uniform(0.1, 1.0))
    stage.set_lamp(1, fill, light.fill_lamp * rng.beta(1, 2), rng.uniform(0.1, 0.8))
