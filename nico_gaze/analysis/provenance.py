"""What a study's results were made with, as the results themselves say."""

from collections.abc import Mapping, Sequence
from typing import Any

from nico_gaze import __version__

MadeWith = Mapping[str, Any] | None  # None where it is not known


def _in_common(values: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    first, *rest = values
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in rest)}


def provenance_of(files: Mapping[str, str], made_with: Mapping[str, MadeWith]) -> dict[str, object]:
    """Both are by recording. `weights` and `settings` say only what holds for every recording that was read."""
    known = [one or {} for one in made_with.values()] or [{}]
    return {
        "nico_gaze": __version__,
        "weights": _in_common(known).get("weights"),
        "settings": _in_common([one.get("settings") or {} for one in known]),
        "recordings": dict(files),
        "made_with": dict(made_with),
    }
