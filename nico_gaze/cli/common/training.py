"""The options that `train` and `cross-validate` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeYaml, check_positive
from nico_gaze.errors import GazeError
from nico_gaze.perception.faces.shape import WEIGHTS_FOLDER
from nico_gaze.training.faults import Faults
from nico_gaze.yaml_files import read_yaml

if TYPE_CHECKING:
    from nico_gaze.training.trainer import Plan


def _given(options: object) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if value is not None and value is not False}


@dataclass(kw_only=True)
class RecipeOptions:
    """Changes to the model's own recipe."""

    steps: int | None = None
    """How many batches, at most"""
    batch: int | None = None
    """Samples in each"""
    learning_rate: float | None = None
    """Its peak"""
    augmentation: Literal["none", "mirror", "camera"] | None = None
    """camera: blur, noise, jitter and more"""
    faults: MaybeYaml = None
    """Changes to the augmentation `camera`"""
    real_share: float | None = None
    """Of each batch, when real and rendered people are mixed"""
    seed: int | None = None

    def changes(self) -> dict[str, Any]:
        check_positive(steps=self.steps, batch=self.batch)
        if not all(share is None or 0 < share < 1 for share in (self.learning_rate, self.real_share)):
            raise GazeError("--learning-rate and --real-share must lie between 0 and 1")
        if not 0 <= (self.seed or 0) < 2**16:
            raise GazeError("--seed must be from 0 to 65535")
        return _given(self) | ({"faults": read_yaml(self.faults, Faults)} if self.faults else {})


@dataclass(kw_only=True)
class DeescoOptions:
    """For --model deesco."""

    branches: str | None = None
    """Any of Ba, Rh, Ou and Fc, joined by hyphens; by default Rh-Ou-Fc"""
    width: float | None = None
    """Scales every layer; by default 1"""
    size: int | None = None
    """Of an eye's patch and the heat maps; by default 128"""
    nu: float | None = None
    """The weight of the combinatory loss; by default 1"""
    on_screen: bool = False
    """Learn points on a screen, not angles"""


@dataclass(kw_only=True)
class TrainingOptions:
    """What is trained, on what, and where."""

    data: Positional[tuple[Path, ...]]
    """Folders of data sets; each is told from its files"""
    recipe: RecipeOptions
    deesco: DeescoOptions
    model: Literal["gazenet", "eyenet", "deesco"] = "gazenet"
    """gazenet is the project's own"""
    start: Path | None = None
    """Go on from default, synthetic, or another run's .pt"""
    device: Literal["cpu", "cuda"] | None = None
    """By default cuda, where there is one"""
    threads: int = 1
    """More than the idle cores is very slow"""
    workers: int | None = None
    """Processes that make batches; a GPU needs many"""

    def plan(self) -> "Plan":
        from nico_gaze.training.trainer import Plan

        check_positive(threads=self.threads, workers=self.workers, size=self.deesco.size)
        if not self.data:
            raise GazeError("name at least one folder of data")
        settings = _given(self.deesco)
        if settings and self.model != "deesco":
            raise GazeError(f"--{next(iter(settings)).replace('_', '-')} needs --model deesco")
        shipped = {Path(path.stem): path for path in WEIGHTS_FOLDER.glob("*.pt")}
        start = shipped.get(self.start, self.start) if self.start else None
        return Plan(self.model, settings, self.recipe.changes(), start, self.device, self.threads, self.workers or 0)
