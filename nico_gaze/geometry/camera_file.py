"""The ROS `camera_info` YAML."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_validator

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.geometry.camera_formats import camera_keys
from nico_gaze.geometry.lens import COEFFICIENT_COUNTS, Lens, Trust
from nico_gaze.yaml_files import Chance, Positive, Section, Version, read_small_file, validated

MAX_SKEW = 0.005  # of the focal length; leaving it out turns a ray by under 0.2°
MAX_RECTIFYING_TURN = 0.01  # radians


class StoredMatrix(Section):
    model_config = ConfigDict(extra="ignore")
    rows: Any = None  # ROS's own reader wants these two
    cols: Any = None
    data: list[float]

    @classmethod
    def of(cls, values: Numbers) -> "StoredMatrix":
        return cls(rows=len(values), cols=values.shape[1], data=values.round(9).ravel().tolist())


class CameraFile(Section):
    version: Version = 1
    image_width: Annotated[int, Field(gt=0)]
    image_height: Annotated[int, Field(gt=0)]
    camera_matrix: StoredMatrix
    distortion_model: str = ""  # unless it is named, it is told from the number of coefficients
    distortion_coefficients: StoredMatrix
    valid_radius: Positive | None = None
    focal_sigma: Chance | None = None
    nominal: bool = False
    # ROS's tools write these too. The two matrices serve a topic that is already rectified.
    camera_name: Any = None
    rectification_matrix: StoredMatrix | None = None
    projection_matrix: StoredMatrix | None = None
    binning_x: Any = None
    binning_y: Any = None
    roi: Any = None

    @field_validator("distortion_model")
    @classmethod
    def _known_model(cls, name: str) -> str:
        name = name.lower().replace("fisheye", "equidistant")
        if name and name not in COEFFICIENT_COUNTS:
            raise ValueError(f"must be one of {', '.join(COEFFICIENT_COUNTS)}")
        return name

    @field_validator("camera_matrix")
    @classmethod
    def _pinhole_matrix(cls, matrix: StoredMatrix) -> StoredMatrix:
        k = matrix.data
        if len(k) != 9 or min(k[0], k[4]) <= 1 or [k[3], *k[6:]] != [0, 0, 0, 1] or abs(k[1]) > MAX_SKEW * k[0]:
            raise ValueError("data must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], in pixels")
        return matrix

    @model_validator(mode="after")
    def _usable(self) -> "CameraFile":
        lens = self.lens("")
        if not all(0 < centre < extent for centre, extent in zip(lens.centre, lens.size, strict=True)):
            raise ValueError("camera_matrix: the centre lies outside image_width and image_height")
        if lens.max_angle < math.radians(5):
            raise ValueError("distortion_coefficients or valid_radius leave almost none of the image usable")
        return self

    def _distortion(self) -> tuple[str, tuple[float, ...]]:
        """Tools pad the coefficients with zeros, or give none for a lens without distortion."""
        model, given = self.distortion_model, self.distortion_coefficients.data
        used = len(np.trim_zeros(given, "b"))
        if not model and len(given) == 4 and used:
            raise ValueError(
                "4 coefficients fit two models; add `distortion_model: equidistant` for a fisheye, or `plumb_bob`"
            )
        if model != "equidistant":
            model = "rational_polynomial" if used > 5 or model == "rational_polynomial" else "plumb_bob"
        counts = COEFFICIENT_COUNTS[model]
        if used > counts[-1] or (used and len(given) < 4):
            raise ValueError(f"distortion_coefficients: {model} takes {counts[-1]}, not {len(given)}")
        count = len(given) if len(given) in counts else counts[-1]
        return model, (*given, *[0.0] * count)[:count]

    def _rectified(self, raw: Lens) -> Lens | None:
        """None if it is not known, or if rectifying also turns the camera, as it does for a stereo pair."""
        p = self.projection_matrix.data if self.projection_matrix else []
        turn = self.rectification_matrix.data if self.rectification_matrix else []
        is_turned = len(turn) == 9 and any(turn) and np.abs(turn - np.eye(3).ravel()).max() > MAX_RECTIFYING_TURN
        if len(p) != 12 or min(p[0], p[5]) <= 1 or is_turned:
            return None
        return Lens(raw.size, (p[0], p[5]), (p[2], p[6]), trust=raw.trust, source=raw.source)

    def lens(self, source: str) -> Lens:
        raw = self._raw_lens(source)
        return replace(raw, rectified=self._rectified(raw))

    def _raw_lens(self, source: str) -> Lens:
        k = self.camera_matrix.data
        model, coefficients = self._distortion()
        return Lens(
            size=(self.image_width, self.image_height),
            focal=(k[0], k[4]),
            centre=(k[2], k[5]),
            model=model,
            coefficients=coefficients,
            valid_radius=self.valid_radius or math.inf,
            focal_sigma=self.focal_sigma or 0.0,
            trust=Trust.NOMINAL if self.nominal else Trust.CALIBRATED,
            source=source,
        )

    @classmethod
    def of(cls, lens: Lens) -> "CameraFile":
        return cls(
            image_width=lens.size[0],
            image_height=lens.size[1],
            camera_name="camera",
            camera_matrix=StoredMatrix.of(lens.matrix),
            distortion_model=lens.model,
            distortion_coefficients=StoredMatrix.of(np.array([lens.coefficients])),
            rectification_matrix=StoredMatrix.of(np.eye(3)),
            projection_matrix=StoredMatrix.of(np.pad(lens.matrix, ((0, 0), (0, 1)))),
            valid_radius=round(lens.valid_radius, 1) if math.isfinite(lens.valid_radius) else None,
            focal_sigma=round(lens.focal_sigma, 5) or None,
        )


def read_lens(path: Path | str) -> Lens:
    return validated(camera_keys(read_small_file(path), str(path)), CameraFile, path).lens(str(path))


def read_lenses(left: Path | str | None, right: Path | str | None) -> dict[Camera, Lens]:
    """Those whose file is given."""
    return {camera: read_lens(path) for camera, path in zip(Camera, (left, right), strict=True) if path}
