"""The default face back end: Google's detector on tiles, and Google's mesh on each face."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.fit import FaceFitter, Fit, change
from nico_gaze.perception.faces.models import FaceDetector, FaceMesh
from nico_gaze.perception.faces.search import FaceSearch
from nico_gaze.perception.model_files import fetch_models

# The largest `change` that the mesh follows alone. After a longer jump it can settle, sure of itself, beside the eyes.
STEP = 0.05
AIMED_STEP = 0.15  # where the eyes are known to be in place
CERTAIN = 0.9999


class MeshFinder:
    follows = True

    def __init__(self, models: Path | None = None) -> None:
        folder = fetch_models(models)
        self._fitter = FaceFitter(FaceMesh(folder), FaceDetector(folder))
        self._search = FaceSearch(self._fitter.detector, FaceDetector(folder))

    def follow(self, image: Image, lens: Lens, view: View, is_aimed: bool) -> Fit | None:
        step = AIMED_STEP if is_aimed else STEP
        fit = self._fitter.fit(image, lens, view, passes=1, tolerance=step)
        if fit and change(view, fit.view) < step:
            return fit
        guess = self._fitter.aim_again(image, lens, view)
        if guess and (settled := self._settle(image, lens, guess)):
            return settled
        return self._settle(image, lens, fit.view) if fit else None

    def search(
        self, image: Image, lens: Lens, share: float, at_once: bool, wanted: Callable[[View], bool]
    ) -> Iterator[Fit]:
        for guess in filter(wanted, self._search.advance(image, lens, share, at_once)):
            if fit := self._settle(image, lens, guess):
                yield fit if fit.score > CERTAIN else self._either_way_up(image, lens, fit)

    def detector_score(self, image: Image, lens: Lens, fit: Fit) -> float:
        return self._fitter.detector_score(image, lens, fit.view)

    def _settle(self, image: Image, lens: Lens, guess: View) -> Fit | None:
        return self._fitter.fit(image, lens, guess, passes=3, tolerance=0.02)

    def _either_way_up(self, image: Image, lens: Lens, fit: Fit) -> Fit:
        # Both models take a face that is upside down for an upright one, but with less conviction.
        turned = replace(fit.view, rotation=fit.view.rotation * [-1, -1, 1])
        other = self._fitter.fit(image, lens, turned, passes=2, tolerance=0.02, confirms=False)
        return other if other and other.score > CERTAIN else fit
