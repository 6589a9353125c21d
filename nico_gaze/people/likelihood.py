"""How well a gaze fits the targets near it. Angles are across the ray as it was read: sideways, and up."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Matrix, Numbers, RotationMatrix, Vector, Vectors
from nico_gaze.people.bias import RANGE, angles_of, bias_variance, regressors
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.surroundings import Surroundings

TAIL = 12.0  # degrees of freedom of the Student distribution of gaze errors
REACH = math.radians(25)  # from a ray, beyond its sigma; a look is at no target that lies further off


def student(misses: Angles, covariances: Matrix) -> tuple[Numbers, Numbers]:
    """The density in two dimensions, and the squared Mahalanobis distance.

    The vectors' and the matrices' own axes come first, and the sums are written out: NumPy is slow on many small ones.
    """
    x, y = misses
    (xx, xy), (_, yy) = covariances
    determinant = xx * yy - xy * xy
    squared_distance = ((yy * x - 2 * xy * y) * x + xx * y * y) / determinant
    peak = TAIL / (TAIL - 2) / math.tau / np.sqrt(determinant)
    return peak * np.exp((-TAIL / 2 - 1) * np.log(1 + squared_distance / (TAIL - 2))), squared_distance


def ray_axes(seen: Angles) -> RotationMatrix:
    """In a `sight_frame`, as columns: toward more yaw, toward more pitch, and along the ray."""
    (sin_yaw, sin_pitch), (cos_yaw, cos_pitch) = np.sin(seen).tolist(), np.cos(seen).tolist()
    return np.array(
        [
            [cos_yaw, -sin_yaw * sin_pitch, sin_yaw * cos_pitch],
            [0, -cos_pitch, -sin_pitch],
            [sin_yaw, cos_yaw * sin_pitch, -cos_yaw * cos_pitch],
        ]
    )


def angles_from_ray(in_ray_axes: Vectors) -> Angles:
    """For each point, its angle from the ray, as a vector toward it across the ray."""
    across, along = in_ray_axes[:, :2], in_ray_axes[:, 2]
    off_axis = np.hypot(across[:, 0], across[:, 1]) + 1e-12
    return across * (np.arctan2(off_axis, along) / off_axis)[:, None]


@dataclass(frozen=True)
class Measurement:
    """What a look would say about a person's bias, for each target that it may be at."""

    jacobian: Matrix  # from the bias's terms to the miss that they explain
    misses: Angles  # one for each candidate
    noise: Matrix  # the covariance of each miss, had the person no bias

    @classmethod
    def of(cls, seen: Angles, head: Angles, sigma: Angles, misses: Angles, spreads: Matrix) -> "Measurement":
        """`spreads` are the covariances of the points that are looked at, as angles."""
        jacobian = regressors(seen, head)
        jacobian[0] *= math.cos(seen[1])  # meridians draw together as the gaze falls
        return cls(jacobian, misses, spreads + np.diag(sigma * sigma - bias_variance(sigma)))


class Reading:
    """One gaze as the network read it, against the targets of that moment."""

    def __init__(self, gaze: PersonGaze, sight: RotationMatrix, around: Surroundings) -> None:
        """`sight` is the person's `sight_frame`."""
        targets = around.targets
        self.gaze, self.targets, self.clutter = gaze, targets, around.clutter
        seen, self.head = angles_of(gaze, sight)
        self.sigma = np.array([gaze.sigma_yaw, gaze.sigma_pitch])
        self._axes = sight @ ray_axes(seen)

        offsets = (targets.positions - gaze.origin) @ self._axes
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) + 1e-3
        lowest = float((offsets @ (sight[:, 1] @ self._axes) / distances).max())
        self.below_all = -math.asin(lowest) - seen[1]  # the pitch from the ray up to the lowest target
        cosines, reach = offsets[:, 2] / distances, math.cos(REACH + max(gaze.sigma_yaw, gaze.sigma_pitch))
        nearest = cosines.argmax()
        self.candidates = np.flatnonzero(cosines >= min(reach, cosines[nearest]))
        self._distance = float(distances[nearest])
        distances, across = distances[self.candidates], self._axes[:, :2]
        spreads = across.T @ targets.spreads[self.candidates] @ across / np.square(distances)[:, None, None]
        misses = angles_from_ray(offsets[self.candidates])
        self.measurement = Measurement.of(seen, self.head, self.sigma, misses, spreads)

        # Eyes that are further from the camera than they seem see each target shifted.
        self.measurement.jacobian[:, RANGE] = sight[:, 2] @ across * (gaze.range_sigma / self._distance)

    @property
    def point(self) -> Vector:
        """Where the ray ends, if that is about as far as the nearest target."""
        return self.gaze.origin + self._distance * self.gaze.direction

    def angles_to(self, points: Vectors) -> Angles:
        return angles_from_ray((points - self.gaze.origin) @ self._axes)
