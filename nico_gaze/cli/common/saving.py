"""Where a calibration step's file and picture go."""

from pathlib import Path

from nico_gaze.calibration.adjustment import Report
from nico_gaze.drawing.calibration import write_corner_errors
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens
from nico_gaze.yaml_files import Section, write_yaml


def yaml_output(path: Path) -> Path:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise GazeError(f"{path}: must end in .yaml")
    return path.resolve() if path.is_symlink() else path


def picture_path(output: Path, step: str) -> Path:
    """An SVG, so that it is never taken for one of the images in its folder."""
    return output.with_name(f"{output.stem}.{step}.svg")


def save(path: Path, content: Section, original: Path | None = None) -> None:
    """`original` is the user's file that `content` was made from."""
    old = write_yaml(path, content, original)
    print(f"Wrote {path}" + (f"; the old one is now {old}." if old else "."))


def save_with_report(
    path: Path, content: Section, step: str, report: Report, lens: Lens, original: Path | None = None
) -> None:
    print("\n".join(report.lines))
    save(path, content, original)
    picture = picture_path(path, step)
    write_corner_errors(picture, lens, report)
    print(f"The errors are drawn in {picture}.")
