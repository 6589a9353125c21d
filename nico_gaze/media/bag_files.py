"""Telling a bag by its files. It is apart from the readers, which are slow to import."""

from pathlib import Path

BAG_PARTS = (".db3", ".mcap")


def is_bag(path: Path) -> bool:
    """Also one whose recorder was cut off, and left it without its name or its metadata."""
    if path.is_dir():
        return (path / "metadata.yaml").is_file() or any(file.suffix in BAG_PARTS for file in path.iterdir())
    return path.name.lower().endswith((".bag", ".bag.active", *BAG_PARTS))
