"""Who a rendered person is: a few named traits, and a body shape drawn to match."""

from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Numbers, Vectors
from nico_gaze.synthesis import makehuman
from nico_gaze.synthesis.recipe import Population, shares
from nico_gaze.synthesis.topology import eye_centres

ANCESTRIES = ("african", "asian", "caucasian")  # MakeHuman's three base shapes
SKIN_TONES = np.array([[0.64, 0.41, 0.31], [0.5, 0.28, 0.17], [0.27, 0.135, 0.075], [0.065, 0.032, 0.02]])
HAIR_COLOURS = np.array([[0.008, 0.006, 0.005], [0.035, 0.018, 0.009], [0.16, 0.07, 0.025], [0.42, 0.3, 0.14]])

# Pairs of opposite targets, as (stem, one, other, spread). "*" stands for both sides.
SHAPE_AXES = [
    *((f"eyes/*-eye-{part}", "incr", "decr", 0.4) for part in ("bag", "bag-height")),
    *((f"eyes/*-eye-{part}", "incr", "decr", 0.3) for part in ("height1", "height3", "scale")),
    *((f"eyes/*-eye-{part}", "up", "down", 0.28) for part in ("corner1", "corner2")),
    *((f"eyes/*-eye-{part}", "up", "down", 0.4) for part in ("eyefold", "eyefold-angle")),
    *((f"eyes/*-eye-{part}", "in", "out", 0.3) for part in ("epicanthus", "push1", "push2", "trans", "bag")),
    ("eyes/*-eye-eyefold", "concave", "convex", 0.5),
    *((f"cheek/*-cheek-{part}", "incr", "decr", 0.35) for part in ("bones", "inner", "volume")),
    ("eyebrows/eyebrows-trans", "forward", "backward", 0.35),
    *((f"eyebrows/eyebrows-{part}", "up", "down", 0.35) for part in ("trans", "angle")),
    *((f"nose/nose-{part}", "incr", "decr", 0.3) for part in ("scale-horiz", "scale-vert", "scale-depth")),
    *((f"nose/nose-{part}", "incr", "decr", 0.4) for part in ("greek", "hump", "width1")),
    *((f"mouth/mouth-scale-{part}", "incr", "decr", 0.25) for part in ("horiz", "vert")),
    *((f"chin/chin-{part}", "incr", "decr", 0.25) for part in ("width", "height", "prominent")),
    *((f"head/head-{part}", "incr", "decr", 0.3) for part in ("fat", "age")),
]


@dataclass(frozen=True)
class Traits:
    ancestry: Numbers  # weights of ANCESTRIES
    male: bool
    age: float  # 0 is a young adult, 1 is old, below 0 is toward a child
    darkness: float  # of the skin, 0 to 1
    skin_colour: Numbers
    hair_colour: Numbers
    make_up: float
    eyewear: str  # "none", "glasses" or "tracker"
    axis_offset: Angles  # radians (outward, up) from the visual axis to the eyeball's own axis


def _blend(palette: Numbers, position: float) -> Numbers:
    return np.array([np.interp(position, np.linspace(0, 1, len(palette)), channel) for channel in palette.T])


def draw_traits(population: Population, rng: np.random.Generator) -> Traits:
    ancestry = 0.3 * rng.dirichlet([0.6] * 3) + 0.7 * np.eye(3)[rng.choice(3, p=shares(population.ancestries))]
    male = bool(rng.random() < population.men)
    age = float(rng.uniform(-population.youngest, 0) if rng.random() < population.young else rng.beta(0.8, 1.6))
    darkness = float(np.clip(ancestry @ [0.95, 0.25, 0.08] + rng.normal(0, 0.15), 0, 1))
    hair = _blend(HAIR_COLOURS, rng.beta(1, 1.5) * ancestry[2] ** 1.5)
    if rng.random() < age - 0.45:
        hair = np.full(3, rng.uniform(0.1, 0.5))
    return Traits(
        ancestry=ancestry,
        male=male,
        age=age,
        darkness=darkness,
        skin_colour=_blend(SKIN_TONES, darkness) * rng.lognormal(0, 0.04, 3),
        hair_colour=hair,
        make_up=rng.uniform(0.3, 1) if rng.random() < population.make_up[0 if male else 1] else 0.0,
        eyewear=str(rng.choice(["none", "glasses", "tracker"], p=shares(population.eyewear))),
        axis_offset=np.radians([rng.normal(*population.outward_axis), rng.normal(*population.upward_axis)]),
    )


def draw_shape(person: Traits, rng: np.random.Generator) -> Vectors:
    """The base mesh's vertices for this person, with the origin between the eyes."""
    vertices = makehuman.base_mesh()[0].copy()
    ages = {"child": max(-person.age, 0), "young": 1 - abs(person.age), "old": max(person.age, 0)}
    sex = "male" if person.male else "female"
    for ancestry, share in zip(ANCESTRIES, person.ancestry, strict=True):
        for age, weight in ages.items():
            vertices += share * weight * makehuman.target(f"macrodetails/{ancestry}-{sex}-{age}")
    for stem, one, other, spread in SHAPE_AXES:
        shared = rng.normal(0, spread)
        for side in "lr" if "*" in stem else "l":
            amount = np.clip(shared + rng.normal(0, 0.05), -1, 1)
            vertices += abs(amount) * makehuman.target(f"{stem.replace('*', side)}-{one if amount > 0 else other}")
    eyes = eye_centres(vertices)
    # Adults' pupils are 63 mm apart on average; MakeHuman's people come out a little small.
    wanted = rng.normal(0.0645 if person.male else 0.0615, 0.0035) + 0.018 * min(person.age, 0)
    return (vertices - eyes.mean(0)) * wanted / np.linalg.norm(eyes[0] - eyes[1])
