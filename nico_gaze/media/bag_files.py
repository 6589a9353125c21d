"""The files of a bag. This is apart from the readers, which are slow to import."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from natsort import natsorted

# A recorder numbers the parts of a split bag from 0. ROS 1 may also put the time into each part's name.
PART = re.compile(
    r"(?P<recording>.*?)(_?\d{4}(-\d\d){5}(?=_\d+\.bag))?(_(?P<number>0|[1-9]\d*))?"
    r"\.(?P<storage>db3|mcap|bag)(\.zstd|\.active)?",
    re.IGNORECASE,
)
MOST_PARTS = 10_000  # a higher number in a name is a date or a time


def storage_of(file: Path) -> str | None:
    """`db3`, `mcap` or `bag`."""
    match = PART.fullmatch(file.name)
    return match["storage"].lower() if match else None


def _part_names(folder: Path) -> list[re.Match[str]]:
    """A ROS 1 bag without a number is a recording of its own, not a part of its folder."""
    matches = (PART.fullmatch(file.name) for file in natsorted(folder.iterdir()) if not file.name.startswith("."))
    return [match for match in matches if match and (match["number"] or match["storage"].lower() != "bag")]


def is_bag(path: Path) -> bool:
    """Also one whose recorder was cut off, and left it without its name or its metadata."""
    if path.is_dir():
        return (path / "metadata.yaml").is_file() or bool(_part_names(path))
    return storage_of(path) is not None


def parts_of(folder: Path, listed: Sequence[str]) -> dict[str, list[Path]]:
    """Each part's name in order, with its files: none if it is missing, and two if it is there both packed and not.

    `listed` are the files that the metadata names. Other numbers of the same recording count too.
    """
    named = [match for name in listed if (match := PART.fullmatch(Path(name).name))]
    found = _part_names(folder)
    if any((folder / match.string).exists() for match in named):
        series = {(match["recording"], match["storage"]) for match in named}
        found = [match for match in found if (match["recording"], match["storage"]) in series]
    elif found:  # no metadata, or the files have been renamed
        named = []
        if len({(match["recording"], match["storage"]) for match in found}) > 1:
            names = ", ".join(match.string for match in found)
            raise ValueError(f"it holds several recordings ({names}); name one of them")

    parts: dict[str, list[Path]] = defaultdict(list, {_unpacked(match): [] for match in named})
    for match in found:
        parts[_unpacked(match)].append(folder / match.string)
    if named or not found:
        return parts
    numbers = {int(match["number"]) for match in found if match["number"]}
    last = max(numbers, default=0)
    order = {_unpacked(match): int(match["number"] or -1) for match in found}
    for number in set(range(last if last < MOST_PARTS else 0)) - numbers:
        order[f"{found[0]['recording']}_{number}.{found[0]['storage']}"] = number
    return {name: parts[name] for name in sorted(order, key=order.__getitem__)}


def _unpacked(match: re.Match[str]) -> str:
    return match.string.removesuffix(".zstd")
