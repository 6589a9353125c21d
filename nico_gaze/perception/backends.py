"""Opens the model that serves each stage. A back end's packages are imported only when it is chosen."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nico_gaze.errors import GazeError
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.tracker import FaceFinder
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.head.pose import HeadEstimator, fit_head
from nico_gaze.settings import Models


def _path(name: str | Path | None) -> Path | None:
    return Path(name).expanduser() if name else None


@contextmanager
def _paper_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GazeError(f"{error.name} is not installed; in the checkout, run: pip install '.[paper]'") from error


def open_face_finder(models: Models) -> FaceFinder:
    if models.chosen("face_model") == "mesh":
        return MeshFinder(_path(models.models))
    from nico_gaze.perception.faces.retinaface_finder import RetinaFaceFinder

    with _paper_extra():
        return RetinaFaceFinder(_path(models.face_weights), models.device)


def open_head_estimator(models: Models) -> HeadEstimator:
    if models.chosen("head_model") == "mesh":
        return fit_head
    with _paper_extra():
        from nico_gaze.perception.head.sixdrepnet import SixDRepNetHead

    return SixDRepNetHead(_path(models.head_weights), _path(models.models), models.device)


def open_gaze_model(models: Models) -> GazeModel:
    return GazeModel(models.chosen("gaze_model"))
