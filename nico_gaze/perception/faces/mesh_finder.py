"""The default face back end: Google's detector on tiles, and Google's mesh on each face."""

from collections.abc import Callable, Iterator
from pathlib import Path

from nico_gaze.geometry.directions import Array
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.fit import FaceFitter, Fit
from nico_gaze.perception.faces.model_files import fetch_models
from nico_gaze.perception.faces.models import FaceDetector, FaceMesh
from nico_gaze.perception.faces.search import FaceSearch


class MeshFinder:
    def __init__(self, models: Path | None = None) -> None:
        folder = fetch_models(models)
        self._fitter = FaceFitter(FaceMesh(folder), FaceDetector(folder))
        self._search = FaceSearch(self._fitter.detector, FaceDetector(folder))

    def follow(self, image: Array, lens: Lens, view: View) -> Fit | None:
        if fit := self._fitter.fit(image, lens, view, passes=2, tolerance=0.1):
            return fit
        guess = self._fitter.aim_again(image, lens, view)
        return self._settle(image, lens, guess) if guess else None

    def search(
        self, image: Array, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        for guess in filter(wanted, self._search.advance(image, lens, share, at_once)):
            if fit := self._settle(image, lens, guess):
                yield fit

    def _settle(self, image: Array, lens: Lens, guess: View) -> Fit | None:
        return self._fitter.fit(image, lens, guess, passes=3, tolerance=0.02)
