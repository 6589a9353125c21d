"""Lens models: between rays in a camera's optical frame and its pixels."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from nico_gaze.defaults import Word
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles, Matrix, Numbers, Pixels, Vectors
from nico_gaze.geometry.directions import unit

COEFFICIENT_COUNTS = {"equidistant": (4,), "plumb_bob": (4, 5), "rational_polynomial": (8,)}
WEBCAM_DIAGONAL = math.radians(70)
IMAGE_SIDES = (16, 8192)  # pixels, the least and the most

# OpenCV 4, which goes with NumPy 1, has another name for the form that takes `criteria`.
_undistort_points = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


def check_image_size(size: tuple[int, int]) -> None:
    if min(size) < IMAGE_SIDES[0] or max(size) > IMAGE_SIDES[1]:
        raise GazeError(
            f"the image is {size[0]}x{size[1]}; each side must be {IMAGE_SIDES[0]} to {IMAGE_SIDES[1]} pixels"
        )


class Trust(Word):
    CALIBRATED = "calibrated"
    NOMINAL = "nominal"  # measured on another camera of this type
    ASSUMED = "assumed"  # a guess


@dataclass(frozen=True)
class Lens:
    size: tuple[int, int]  # width, height
    focal: tuple[float, float]
    centre: tuple[float, float]
    model: str = "plumb_bob"
    coefficients: tuple[float, ...] = (0.0,) * 5
    valid_radius: float = math.inf  # of the image circle, in pixels
    focal_sigma: float = 0.0  # the standard deviation of the focal length, as a share of it
    trust: Trust = Trust.CALIBRATED
    source: str = "the calibration"  # names it in messages
    rectified: "Lens | None" = field(default=None, compare=False)  # of the same images once ROS has undistorted them

    @classmethod
    def webcam(cls, size: tuple[int, int]) -> "Lens":
        focal = math.hypot(*size) / 2 / math.tan(WEBCAM_DIAGONAL / 2)
        centre = ((size[0] - 1) / 2, (size[1] - 1) / 2)
        return cls(
            size, (focal, focal), centre, trust=Trust.ASSUMED, source="an ordinary webcam (70° across the diagonal)"
        )

    def resized(self, size: tuple[int, int]) -> "Lens":
        """The same lens at another resolution of the same aspect."""
        if size == self.size:
            return self
        x, y = size[0] / self.size[0], size[1] / self.size[1]
        if not math.isclose(x, y, rel_tol=0.005):
            raise GazeError(
                f"{self.source}: made for {self.size[0]}x{self.size[1]} images, but the image is "
                f"{size[0]}x{size[1]}, another aspect; calibrate at this size"
            )
        return replace(
            self,
            size=size,
            focal=(self.focal[0] * x, self.focal[1] * y),
            centre=((self.centre[0] + 0.5) * x - 0.5, (self.centre[1] + 0.5) * y - 0.5),
            valid_radius=self.valid_radius * x,
        )

    def zoomed(self, factor: float) -> "Lens":
        """The same lens under a digital zoom, which enlarges the image about its middle."""
        middle = (np.array(self.size) - 1) / 2
        x, y = (middle + factor * (self.centre - middle)).tolist()
        focal = self.focal[0] * factor, self.focal[1] * factor
        return replace(self, focal=focal, centre=(x, y), valid_radius=self.valid_radius * factor)

    @property
    def matrix(self) -> Matrix:
        return np.array([[self.focal[0], 0, self.centre[0]], [0, self.focal[1], self.centre[1]], [0, 0, 1]])

    def _radius(self, angle: Angles) -> Numbers:
        """Distance from the centre, in focal lengths, of a ray at `angle` from the axis."""
        if self.model == "equidistant":
            k1, k2, k3, k4 = self.coefficients
            s = angle * angle
            return angle * (1 + s * (k1 + s * (k2 + s * (k3 + s * k4))))
        k1, k2, _, _, k3, k4, k5, k6 = (*self.coefficients, 0, 0, 0, 0)[:8]
        tangent = np.tan(angle)
        s = tangent * tangent
        return tangent * (1 + s * (k1 + s * (k2 + s * k3))) / (1 + s * (k4 + s * (k5 + s * k6)))

    @cached_property
    def _valid_profile(self) -> tuple[Numbers, Numbers]:
        """Angles and their radii, out to where the model stops describing a real lens."""
        fisheye = self.model == "equidistant"
        angles = np.linspace(0, math.radians(90 if fisheye else 80), 2000)
        radii = self._radius(angles)
        # Beyond the calibrated area the polynomial folds back or shoots off.
        stretch = np.diff(radii) / np.diff(angles if fisheye else np.tan(angles))
        sound = (
            (stretch > (0.3 if fisheye else 0.02)) & (stretch < 3) & (radii[1:] * self.focal[0] <= self.valid_radius)
        )
        count = 1 + int(np.append(sound, False).argmin())
        return angles[:count], radii[:count]

    @property
    def max_angle(self) -> float:
        return float(self._valid_profile[0][-1])

    def project(self, rays: Vectors) -> Pixels:
        """Pixels of rays (..., 3) of any length; NaN outside the valid circle."""
        return self._project(rays, self.max_angle)

    def project_unchecked(self, rays: Vectors) -> Pixels:
        """For fitting, which has to pass through lenses that make no sense."""
        return self._project(rays, math.pi)

    def _project(self, rays: Vectors, max_angle: float) -> Pixels:
        x, y, z = rays[..., 0], rays[..., 1], rays[..., 2]
        off_axis = np.hypot(x, y) + 1e-12
        angle = np.arctan2(off_axis, z)
        angle = np.where(angle <= max_angle, angle, np.nan)
        points = rays[..., :2] * (self._radius(angle) / off_axis)[..., None]
        if self.model != "equidistant" and any(self.coefficients[2:4]):
            p1, p2 = self.coefficients[2:4]
            flat = rays[..., :2] * (np.tan(angle) / off_axis)[..., None]
            points += 2 * flat * (flat @ [p2, p1])[..., None] + (flat * flat).sum(-1, keepdims=True) * [p2, p1]
        return points * self.focal + self.centre

    def unproject(self, pixels: Pixels) -> Vectors:
        """Unit rays of pixels (..., 2); NaN outside the valid circle."""
        points = (pixels - np.array(self.centre)) / self.focal
        radius = np.linalg.norm(points, axis=-1, keepdims=True) + 1e-12
        angles, radii = self._valid_profile
        angle = np.interp(radius, radii, angles, right=np.nan)
        if self.model == "equidistant" or not points.size:
            return np.concatenate([points * np.sin(angle) / radius, np.cos(angle)], -1)
        flat = _undistort_points(
            points.reshape(-1, 1, 2),
            np.eye(3),
            np.array(self.coefficients),
            R=np.eye(3),
            P=np.eye(3),
            criteria=(cv2.TERM_CRITERIA_COUNT, 50, 0),
        ).reshape(points.shape)
        return unit(np.concatenate([flat, np.where(np.isnan(angle), np.nan, 1)], -1))

    def sees(self, rays: Vectors) -> Numbers:
        """Whether each ray lands inside both the valid circle and the image."""
        pixels = self.project(rays)
        return ((pixels >= -0.5) & (pixels <= np.subtract(self.size, 0.5))).all(-1)


@lru_cache(8)  # hands back the same object, whose valid circle is then worked out once
def lens_for(lens: Lens | None, size: tuple[int, int]) -> Lens:
    """`lens` at an image's size; without one, an ordinary webcam."""
    check_image_size(size)
    return lens.resized(size) if lens else Lens.webcam(size)


@lru_cache(16)  # likewise
def _zoomed(lens: Lens, zoom: float) -> Lens:
    return lens.zoomed(zoom)


def lens_at_zoom(lens: Lens, zoom: float) -> Lens:
    return lens if zoom == 1 else _zoomed(lens, zoom)
