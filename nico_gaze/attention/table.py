"""Where a gaze ray meets the table, or a flat target."""

import numpy as np

from nico_gaze.geometry.arrays import Matrix, Numbers, Vector, Vectors
from nico_gaze.geometry.rays import meet_plane
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import Table


def project_on_table(gaze: PersonGaze, table: Table) -> tuple[Vector, Matrix] | tuple[None, None]:
    """The point and its covariance in x and y, or nothing if the ray misses the table."""
    point = meet_plane(gaze.origin, gaze.direction)
    if point is None or not table.holds(point):
        return None, None
    x, y, z = gaze.direction.tolist()
    along_ray = np.array([[1, 0, -x / z], [0, 1, -y / z]])  # slides a point down the ray to the table
    length = -gaze.origin[2] / z
    across = gaze.ray_frame[:, :2] * [gaze.sigma_yaw, gaze.sigma_pitch] * length
    spread = across @ across.T + gaze.origin_covariance
    return point, along_ray @ spread @ along_ray.T


def point_on(gaze: PersonGaze, target: Target) -> Numbers | None:
    """In the target's own x and y, and no further out than its edges."""
    origin, direction = target.pose.inverse().apply(gaze.origin), gaze.direction @ target.pose.rotation
    if origin[2] * direction[2] >= 0:
        return None
    half = np.divide(target.size[:2], 2)
    return (origin - direction * origin[2] / direction[2])[:2].clip(-half, half)


def ellipse(point: Vector, covariance: Matrix, sigmas: float = 2.0, corners: int = 33) -> Vectors:
    """A closed outline on the table."""
    turn = np.linspace(0, 2 * np.pi, corners)
    offsets = sigmas * np.stack([np.cos(turn), np.sin(turn)], 1) @ np.linalg.cholesky(covariance).T
    return point + np.pad(offsets, ((0, 0), (0, 1)))
