"""`nico-gaze models`."""

from dataclasses import dataclass
from typing import Literal

from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeFolder
from nico_gaze.errors import GazeError
from nico_gaze.perception.faces.model_files import fetch_models, model_states
from nico_gaze.perception.gaze.model import shipped_models


@dataclass(kw_only=True)
class Command:
    action: Positional[Literal["list", "fetch", "verify"]] = "list"
    models: MaybeFolder = None
    """The face models' folder; by default $NICO_GAZE_MODELS, or your cache"""

    def run(self) -> None:
        if self.action == "fetch":
            fetch_models(self.models)
        states = model_states(self.models)
        for path, state in (states | dict.fromkeys(shipped_models().values(), "shipped")).items():
            print(f"{state:8} {path}")
        if self.action == "verify" and set(states.values()) != {"ok"}:
            raise GazeError("a face model is missing or damaged; run `nico-gaze models fetch`")
