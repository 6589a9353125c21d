"""Labelled pictures of rendered people: strips across the eyes, and whole faces. Each person is one sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from nico_gaze.geometry.directions import angles_from_direction, unit
from nico_gaze.media.sheets import write_sheet
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.synthesis.figure import EyeKind, Figure
from nico_gaze.synthesis.recipe import RenderRecipe
from nico_gaze.synthesis.snapshots import SHUT_CLOSURE, draw_lamps, draw_snapshot, draw_studio
from nico_gaze.synthesis.studio import develop


@dataclass(frozen=True)
class Framing:
    size: tuple[int, int]
    pixels_a_metre: float
    lowest: float
    hairs: int
    samples: int  # a pixel; after denoising, two show as much of an eye as the network's patches can
    stream: int  # keeps the people of each kind of picture apart
    eyes: EyeKind = "seated"


FRAMINGS = {
    "eyes": Framing(Strip.size, Strip.pixels_a_metre, lowest=-0.058, hairs=200, samples=2, stream=0),
    "faces": Framing((208, 208), 680, lowest=-0.17, hairs=4000, samples=4, stream=1),
}
FRAMINGS["loose-eyes"] = replace(FRAMINGS["eyes"], eyes="loose")
FRAMINGS["stock-eyes"] = replace(FRAMINGS["eyes"], eyes="stock")


def render_person(path: Path, framing: Framing, count: int, recipe: RenderRecipe, rng: np.random.Generator) -> None:
    stage = draw_studio(rng, light=recipe.light)
    figure = Figure(stage, rng, lowest=framing.lowest, hairs=framing.hairs, eyes=framing.eyes, recipe=recipe)
    pictures, labels = [], []
    width, height = framing.size
    for _ in range(count):
        look = draw_snapshot(rng, recipe.gazes)
        draw_lamps(stage, look.view, rng, recipe.light)
        landmarks = figure.pose(look.head, np.zeros(3), look.target, look.expression)
        # Centre the picture on the lids, which lie in front of the eyeballs' centres.
        camera = landmarks[:, :2].mean((0, 1)) - look.view[:, 2] * look.distance
        focal = framing.pixels_a_metre * look.distance
        linear = stage.render(look.view, camera, framing.size, focal, framing.samples)
        middle = linear[height // 4 : -height // 4, width // 4 : -width // 4]
        brightness = rng.uniform(*recipe.light.exposure) * (1 - 0.5 * figure.person.darkness)
        pictures.append(develop(linear, brightness / middle.mean()))
        seen = (np.vstack([*landmarks, np.zeros(3)]) - camera) @ look.view
        pixels = focal * seen[:, :2] / seen[:, 2:] + [(width - 1) / 2, (height - 1) / 2]
        labels.append(
            {
                "gaze": angles_from_direction(unit(look.target) @ look.view).round(5).tolist(),
                "head": angles_from_direction(look.head[:, 0] @ look.view).round(5).tolist(),
                "landmarks": pixels[:-1].reshape(2, -1, 2).round(2).tolist(),
                "origin": seen[-1].round(5).tolist(),
                "focal": round(focal, 3),
                "shut": look.expression.closure > SHUT_CLOSURE,
            }
        )
    person = figure.person
    about = {"eyewear": person.eyewear, "skin_darkness": round(person.darkness, 3), "age": round(person.age, 3)}
    write_sheet(path, list(zip(pictures, labels, strict=True)), {"pixels_a_metre": framing.pixels_a_metre, **about})


def render_people(folder: Path, kind: str, people: Sequence[int], count: int, seed: int, recipe: RenderRecipe) -> None:
    """Render those of the numbered people that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    framing = FRAMINGS[kind]
    missing = [number for number in people if not (folder / f"{number:05}.json").exists()]
    for number in tqdm(missing, unit="person", initial=len(people) - len(missing), total=len(people)):
        render_person(
            folder / f"{number:05}.json", framing, count, recipe, np.random.default_rng([framing.stream, seed, number])
        )
