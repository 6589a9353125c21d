"""Networks, data sets, training and evaluation. Only the networks and their training need torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nico_gaze.errors import GazeError

if TYPE_CHECKING:
    from nico_gaze.training.models.base import Network

# A module in `models`, and its class.
MODELS = {"gazenet": "GazeNet", "eyenet": "EyeNet", "deesco": "DeeSCo", "closurenet": "ClosureNet"}


def build_model(name: str, **settings: Any) -> "Network":
    """An untrained network. `gazenet` is the project's own; only `deesco` takes settings."""
    if name not in MODELS:
        raise GazeError(f"`{name}` is not one of {', '.join(MODELS)}")
    return getattr(import_module(f"nico_gaze.training.models.{name}"), MODELS[name])(**settings)
