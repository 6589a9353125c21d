"""Which model serves each stage. A back end's packages are imported only when it is chosen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nico_gaze.errors import GazeError

if TYPE_CHECKING:
    from nico_gaze.perception.faces import FaceFinder, FaceTracker
    from nico_gaze.perception.gaze_model import GazeModel
    from nico_gaze.perception.head_pose import HeadEstimator

PRESETS = {
    "default": {"face_model": "mesh", "head_model": "mesh", "gaze_model": "default"},
    "paper": {"face_model": "retinaface", "head_model": "sixdrepnet", "gaze_model": "eyenet"},
}
DESCRIPTIONS = {
    "preset": "default, or paper: RetinaFace, 6DRepNet and eyenet",
    "face_model": "What finds faces",
    "head_model": "What gives the head's pose",
    "gaze_model": "default, synthetic, eyenet, or a file from `nico-gaze train`",
    "face_weights": "RetinaFace's weights (.onnx), instead of a download from its makers",
    "head_weights": "6DRepNet's weights (.pth), instead of a download from its makers",
    "device": "Where RetinaFace and 6DRepNet run",
}
CHOICES = {
    "preset": tuple(PRESETS),
    "face_model": ("", "mesh", "retinaface"),
    "head_model": ("", "mesh", "sixdrepnet"),
    "device": ("cpu", "cuda"),
}


def _path(name: str | Path | None) -> Path | None:
    return Path(name).expanduser() if name else None


@contextmanager
def _paper_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GazeError(f"{error.name} is not installed; in the checkout, run: pip install '.[paper]'") from error


@dataclass(frozen=True)
class Backends:
    """A model that is left empty is the preset's."""

    preset: str = "default"
    face_model: str = ""
    head_model: str = ""
    gaze_model: str | Path = ""
    face_weights: str | Path = ""
    head_weights: str | Path = ""
    device: str = "cpu"
    models: str | Path | None = None  # the folder for downloads

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise GazeError(f"{name}: `{getattr(self, name)}` is not one of {', '.join(filter(None, choices))}")
        for stage in ("face", "head"):
            if getattr(self, f"{stage}_weights") and self.chosen(f"{stage}_model") == "mesh":
                raise GazeError(f"{stage} weights are given, but the {stage} model is mesh, which takes none")

    def chosen(self, stage: str) -> str:
        return str(getattr(self, stage) or PRESETS[self.preset][stage])

    def gaze_network(self) -> "GazeModel":
        from nico_gaze.perception.gaze_model import GazeModel

        return GazeModel(self.chosen("gaze_model"))

    def face_tracker(self, camera: str) -> "FaceTracker":
        from nico_gaze.perception.faces import FaceTracker

        strip = self.gaze_network().card.strip
        return FaceTracker(camera, self._face_finder(), strip, portraits=self.chosen("head_model") != "mesh")

    def _face_finder(self) -> "FaceFinder":
        if self.chosen("face_model") == "retinaface":
            from nico_gaze.perception.retinaface_finder import RetinaFaceFinder

            with _paper_extra():
                return RetinaFaceFinder(_path(self.face_weights), self.device)
        from nico_gaze.perception.mesh_finder import MeshFinder

        return MeshFinder(_path(self.models))

    def head_estimator(self) -> "HeadEstimator":
        if self.chosen("head_model") == "sixdrepnet":
            with _paper_extra():
                from nico_gaze.perception.sixdrepnet_head import SixDRepNetHead

            return SixDRepNetHead(_path(self.head_weights), _path(self.models), self.device)
        from nico_gaze.perception.head_pose import fit_head

        return fit_head
