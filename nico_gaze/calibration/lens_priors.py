"""What is known of a lens before the sheet is seen. The fit tries each kind, and keeps the likeliest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nico_gaze.calibration.lens import first_guess, ideal_lens
from nico_gaze.finding.board import Corners
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.scene.lenses import LOGITECH, SEE3CAM_100, SEE3CAM_200

SEE3CAM, NICO_LOGITECH = "NICO's See3CAM", "NICO's Logitech"
FISHEYE, WEBCAM, KNOWN = "a fisheye", "an ordinary lens", "a calibrated lens"
ANY_ZOOM = 0.5  # a standard deviation of the zoom's logarithm
# Standard deviations: of the pixels' aspect, of the centre in focal lengths, and of each coefficient.
SPREADS = {
    SEE3CAM: (0.001, 0.015, 0.015, 0.01, 0.004, 0.001, 0.0003),
    NICO_LOGITECH: (0.001, 0.03, 0.03, 0.02, 0.01, 0.003, 0.001),
    FISHEYE: (0.002, 0.04, 0.04, 0.04, 0.02, 0.005, 0.001),
    WEBCAM: (0.001, 0.012, 0.012, 0.06, 0.06, 0.0005, 0.0005, 0.02),
}
KNOWN_SPREADS, KNOWN_COEFFICIENT, KNOWN_ZOOM = (0.0003, 0.002, 0.002), 0.0003, 0.003


@dataclass(frozen=True)
class LensPrior:
    """The unknowns are the zoom's logarithm and then those of SPREADS, all as changes to `lens`."""

    kind: str
    lens: Lens
    spreads: tuple[float, ...]

    def changed(self, unknowns: Numbers) -> Lens:
        log_zoom, aspect, x, y = unknowns[:4].tolist()
        lens = self.lens.zoomed(math.exp(min(log_zoom, 5)))
        (fx, fy), (cx, cy) = lens.focal, lens.centre
        coefficients = tuple((lens.coefficients + unknowns[4:]).tolist())
        return replace(
            lens, focal=(fx, fy * (1 + aspect)), centre=(cx + x * fx, cy + y * fy), coefficients=coefficients
        )


def known_prior(lens: Lens, zoom_spread: float = KNOWN_ZOOM) -> LensPrior:
    spreads = (zoom_spread, *KNOWN_SPREADS, *[KNOWN_COEFFICIENT] * len(lens.coefficients))
    return LensPrior(KNOWN, replace(lens, trust=Trust.CALIBRATED, rectified=None), spreads)


def cut_to(lens: Lens, size: tuple[int, int]) -> Lens:
    """Another aspect is taken to show more or less of the sensor's height."""
    scale, middle = size[0] / lens.size[0], (np.array(size) - 1) / 2
    x, y = (middle + scale * (lens.centre - (np.array(lens.size) - 1) / 2)).tolist()
    focal = scale * lens.focal[0], scale * lens.focal[1]
    return replace(lens, size=size, focal=focal, centre=(x, y), trust=Trust.CALIBRATED)


def see3cam_zoom(lens: Lens) -> float:
    """The setting that gives this focal length."""
    focals = [cut_to(known, lens.size).focal[0] for known in (SEE3CAM_100, SEE3CAM_200)]
    return 100 + 100 * (lens.focal[0] - focals[0]) / (focals[1] - focals[0])


def lens_priors(views: Sequence[Corners], size: tuple[int, int], known: Sequence[Lens] = ()) -> list[LensPrior]:
    """Each kind of lens, at about the zoom that suits the views. `known` are calibrations that may still hold."""
    fisheye = first_guess(views, ideal_lens(size, "equidistant"))
    see3cam = SEE3CAM_100 if see3cam_zoom(fisheye) < 150 else SEE3CAM_200

    def zoomed(lens: Lens) -> Lens:
        return lens.zoomed(fisheye.focal[0] / lens.focal[0])

    lenses = {
        SEE3CAM: zoomed(cut_to(see3cam, size)),
        FISHEYE: fisheye,
        WEBCAM: first_guess(views, ideal_lens(size, "plumb_bob")),
    }
    priors = [LensPrior(kind, lens, (ANY_ZOOM, *SPREADS[kind])) for kind, lens in lenses.items()]
    if size[0] * LOGITECH.size[1] == size[1] * LOGITECH.size[0]:  # it has no zoom
        priors.append(LensPrior(NICO_LOGITECH, cut_to(LOGITECH, size), (0.05, *SPREADS[NICO_LOGITECH])))
    for lens in known:
        priors += [known_prior(lens), known_prior(first_guess(views, lens), ANY_ZOOM)]
    return priors
