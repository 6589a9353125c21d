"""`nico-gaze synthesize`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeYaml, check_positive, parse_shard
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.synthesis.recipe import USUAL, RenderRecipe
from nico_gaze.yaml_files import read_yaml

# People, and pictures or looks of each.
USUAL_AMOUNTS = {
    "eyes": (4400, 15),
    "loose-eyes": (2400, 15),
    "stock-eyes": (1000, 15),
    "faces": (200, 2),
    "scenes": (3, 16),
    "sequence": (1, 8),
    "neck": (1, 9),
    "sheet": (1, 1),
    "pointing": (1, 18),
}


def _claim(folder: Path, settings: dict[str, object]) -> None:
    """A folder holds one kind of rendering, so that resuming never mixes two."""
    path = folder / "settings.json"
    if path.exists() and json.loads(path.read_text()) != settings:
        raise GazeError(f"{folder}: was rendered with other settings, {path.read_text()}; choose another folder")
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(settings))


@dataclass(kw_only=True)
class Command:
    kind: Positional[
        Literal["eyes", "loose-eyes", "stock-eyes", "faces", "scenes", "sequence", "neck", "sheet", "pointing"]
    ]
    """Eye strips, whole faces, stereo stills at a table, a stereo film, a turning neck, the sheet, or hands at work"""
    output: Path
    people: int | None = None
    """How many"""
    count: int | None = None
    """Pictures (in a sequence, looks; in pointing, trials) of each person"""
    seed: int = 0
    """Gives other people"""
    shard: str = "0/1"
    """I/N renders every N-th person from the I-th"""
    recipe: MaybeYaml = None
    """Changes to the people, looks and light of strips"""
    camera: MaybeYaml = None
    """The lens for scenes, sequence, neck, sheet and pointing"""

    def run(self) -> None:
        # Imported here, so that --help needs no Blender.
        from nico_gaze.synthesis.pointing import render_films
        from nico_gaze.synthesis.scenes import render_scenes, render_sheets
        from nico_gaze.synthesis.strips import FRAMINGS, render_people

        check_positive(people=self.people, count=self.count)
        if not 0 <= self.seed < 2**16:
            raise GazeError("--seed must be from 0 to 65535")
        people, count = USUAL_AMOUNTS[self.kind]
        first, step = parse_shard(self.shard)
        numbers, count = range(first, self.people or people, step), self.count or count
        if self.kind not in FRAMINGS and not self.camera:
            raise GazeError(f"`synthesize {self.kind}` needs --camera, such as config/see3cam_zoom200.yaml")
        lens = read_lens(self.camera) if self.camera and self.kind not in FRAMINGS else None
        if lens and self.recipe:
            raise GazeError(f"--recipe is for strips and faces, not for `{self.kind}`")
        recipe = read_yaml(self.recipe, RenderRecipe) if self.recipe else USUAL
        settings = {"kind": self.kind, "count": count, "seed": self.seed, "focal": lens and lens.focal[0]}
        _claim(self.output, settings | recipe.model_dump(mode="json", exclude_defaults=True))
        if lens and self.kind == "sheet":
            from nico_gaze.drawing.sheet import PAGE, page_picture

            render_sheets(self.output, lens, numbers, self.seed, page_picture(), PAGE)
        elif lens and self.kind == "pointing":
            render_films(self.output, lens, numbers, count, self.seed)
        elif lens:
            render_scenes(self.output, self.kind, lens, numbers, count, self.seed)
        else:
            render_people(self.output, self.kind, numbers, count, self.seed, recipe)
