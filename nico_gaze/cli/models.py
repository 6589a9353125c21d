"""`nico-gaze models`."""

from dataclasses import dataclass
from typing import Literal

from tyro.conf import Positional

from nico_gaze.cli.common.options import MaybeFolder
from nico_gaze.errors import GazeError
from nico_gaze.finding.owl import detector_folder, everyday_embeddings, fetch_detector
from nico_gaze.perception.gaze.model import shipped_models
from nico_gaze.perception.model_files import FOR_FACES, FOR_HANDS, fetch_models, model_states
from nico_gaze.settings import Settings


@dataclass(kw_only=True)
class Command:
    action: Positional[Literal["list", "fetch", "verify"]] = "list"
    models: MaybeFolder = None
    """The models' folder; by default $NICO_GAZE_MODELS, or your cache"""
    hands: bool = False
    """Also the models for --hands"""
    objects: bool = False
    """Also the detector for named_objects, which is large"""
    object_model: str = str(Settings.object_model)
    """Its name on the model hub, or a folder"""

    def run(self) -> None:
        names = FOR_FACES + FOR_HANDS * self.hands
        if self.action == "fetch":
            fetch_models(self.models, names)
            if self.objects:
                everyday_embeddings(fetch_detector(self.object_model, self.models or ""))
        states = model_states(self.models, names)
        if (detector := detector_folder(self.object_model, self.models or "")).is_dir() or self.objects:
            states[detector] = "ok" if detector.is_dir() else "missing"
        for path, state in (states | dict.fromkeys(shipped_models().values(), "shipped")).items():
            print(f"{state:8} {path}")
        if self.action == "verify" and set(states.values()) != {"ok"}:
            options = " --hands" * self.hands + " --objects" * self.objects
            raise GazeError(f"a model is missing or damaged; run `nico-gaze models fetch{options}`")
