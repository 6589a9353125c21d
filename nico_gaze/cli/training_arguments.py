"""The arguments that `train` and `cross-validate` share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nico_gaze.cli.arguments import positive
from nico_gaze.errors import GazeError
from nico_gaze.training import MODELS

if TYPE_CHECKING:
    from nico_gaze.training.trainer import Plan


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ArgumentTypeError(f"{text} does not lie between 0 and 1")
    return float(text)


RECIPE: dict[str, dict[str, Any]] = {
    "steps": {"type": positive, "help": "how many batches, at most"},
    "batch": {"type": positive, "help": "samples in each"},
    "learning_rate": {"type": _share, "help": "its peak"},
    "augmentation": {"choices": ("none", "mirror", "camera"), "help": "camera: blur, noise, jitter and more"},
    "real_share": {"type": _share, "help": "of each batch, when real and rendered people are mixed"},
    "seed": {"type": int, "choices": range(2**16), "metavar": "N"},
}
DEESCO: dict[str, dict[str, Any]] = {
    "branches": {"help": "any of Ba, Rh, Ou and Fc, joined by hyphens (default: Rh-Ou-Fc)"},
    "width": {"type": float, "help": "scales every layer (default: 1)"},
    "size": {"type": positive, "help": "of an eye's patch and the heat maps (default: 128)"},
    "nu": {"type": float, "help": "the weight of the combinatory loss (default: 1)"},
    "on_screen": {"action": "store_true", "default": None, "help": "learn points on a screen, not angles"},
}


def add_training_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="FOLDER", help="data sets; each is told from its files")
    parser.add_argument("--model", choices=MODELS, default="gazenet", help="(default: gazenet, the project's own)")
    parser.add_argument(
        "--start", type=Path, metavar="NAME_OR_FILE", help="go on from default, synthetic, or another run's .pt"
    )
    parser.add_argument("--faults", type=Path, metavar="YAML", help="changes to the augmentation `camera`")
    parser.add_argument("--device", choices=("cpu", "cuda"), help="(default: cuda where there is one)")
    parser.add_argument("--threads", type=positive, default=1, help="more than the idle cores is very slow")
    parser.add_argument("--workers", type=positive, help="processes that make batches; a GPU needs many")
    for title, table in (("recipe (default: the model's own)", RECIPE), ("deesco", DEESCO)):
        group = parser.add_argument_group(title)
        for name, how in table.items():
            group.add_argument(f"--{name.replace('_', '-')}", **how)


def plan_of(options: Namespace) -> "Plan":
    from nico_gaze.perception.face_shape import WEIGHTS_FOLDER
    from nico_gaze.training.faults import Faults
    from nico_gaze.training.trainer import Plan
    from nico_gaze.yaml_files import read_yaml

    settings, changes = (
        {name: getattr(options, name) for name in table if getattr(options, name) is not None}
        for table in (DEESCO, RECIPE)
    )
    if settings and options.model != "deesco":
        raise GazeError(f"--{next(iter(settings)).replace('_', '-')} needs --model deesco")
    if options.faults:
        changes["faults"] = read_yaml(options.faults, Faults)
    shipped = {Path(path.stem): path for path in WEIGHTS_FOLDER.glob("*.pt")}
    start = shipped.get(options.start, options.start)
    return Plan(options.model, settings, changes, start, options.device, options.threads, options.workers or 0)
