"""What the person across the table from NICO is looking at."""

import os
from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from nico_gaze.defaults import VERSION

# In a checkout, the generated `nico_gaze.msg` lies in the colcon build, not beside this file.
__path__ = extend_path(__path__, __name__)
__version__ = VERSION
__all__ = ["GazePipeline", "read_results"]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it on import

if TYPE_CHECKING:
    from nico_gaze.media.saved_results import read_results
    from nico_gaze.pipeline import GazePipeline

_HOMES = {"GazePipeline": "nico_gaze.pipeline", "read_results": "nico_gaze.media.saved_results"}


def __getattr__(name: str) -> Any:
    """Imported on demand, so that a program that only wants the messages loads no models."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
