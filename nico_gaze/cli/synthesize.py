"""Render labelled people. Run it again to go on where it stopped."""

import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from nico_gaze.cli.arguments import positive
from nico_gaze.errors import GazeError

# What each kind is, and its default number of people and of pictures or looks for each.
KINDS = {
    "eyes": ("strips across the eyes, to train the gaze network", 4400, 15),
    "loose-eyes": ("the same, with eyeballs whose height between the lids varies more than in life", 2400, 15),
    "stock-eyes": ("loose eyes with MakeHuman's own corners and lower lids", 1000, 15),
    "faces": ("whole faces, to learn the average face", 200, 2),
    "scenes": ("separate stereo stills of a person at a table", 3, 16),
    "sequence": ("a stereo film of looks and blinks at 30 Hz", 1, 8),
    "neck": ("one steady look while the robot's neck turns", 1, 9),
}


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or int(match[1]) >= int(match[2]):
        raise ArgumentTypeError("expected I/N with I from 0 to N-1, such as 0/4")
    return int(match[1]), int(match[2])


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=KINDS, help="; ".join(f"{name}: {kind[0]}" for name, kind in KINDS.items()))
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--people", type=positive, help="how many")
    parser.add_argument("--count", type=positive, help="pictures (in a sequence, looks) of each person")
    parser.add_argument(
        "--seed", type=int, choices=range(2**16), metavar="N", default=0, help="other people (default: 0)"
    )
    parser.add_argument(
        "--shard", type=_shard, default=(0, 1), metavar="I/N", help="render every N-th person from the I-th"
    )
    parser.add_argument("--recipe", type=Path, metavar="YAML", help="changes to the people, looks and light of strips")
    parser.add_argument("--camera", type=Path, metavar="YAML", help="the lens for scenes, sequence and neck")


def _claim(folder: Path, settings: dict[str, object]) -> None:
    """A folder holds one kind of rendering, so that resuming never mixes two."""
    from nico_gaze.files import replacing

    path = folder / "settings.json"
    if path.exists() and json.loads(path.read_text()) != settings:
        raise GazeError(f"{folder}: was rendered with other settings, {path.read_text()}; choose another folder")
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(settings))


def execute(options: Namespace) -> None:
    from nico_gaze.geometry.camera_file import read_lens
    from nico_gaze.synthesis.recipe import USUAL, RenderRecipe
    from nico_gaze.synthesis.scenes import render_scenes
    from nico_gaze.synthesis.strips import FRAMINGS, render_people
    from nico_gaze.yaml_files import read_yaml

    _, people, count = KINDS[options.kind]
    numbers, count = range(options.shard[0], options.people or people, options.shard[1]), options.count or count
    if options.kind not in FRAMINGS and not options.camera:
        raise GazeError(f"`synthesize {options.kind}` needs --camera, such as config/see3cam_zoom200.yaml")
    lens = read_lens(options.camera) if options.kind not in FRAMINGS else None
    if lens and options.recipe:
        raise GazeError(f"--recipe is for strips and faces, not for `{options.kind}`")
    recipe = read_yaml(options.recipe, RenderRecipe) if options.recipe else USUAL
    settings = {"kind": options.kind, "count": count, "seed": options.seed, "focal": lens and lens.focal[0]}
    _claim(options.output, settings | recipe.model_dump(mode="json", exclude_defaults=True))
    if lens:
        render_scenes(options.output, options.kind, lens, numbers, count, options.seed)
    else:
        render_people(options.output, options.kind, numbers, count, options.seed, recipe)
