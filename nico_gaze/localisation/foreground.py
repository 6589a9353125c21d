"""The parts of an image that may move while the camera does not: people, and whatever lies on the table."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Pixels, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.faces.face import Face
from nico_gaze.scene.workspace import Table

# The corners of a box around a head, and of one around a body. They are in eye distances, from between the eyes.
# They allow for a bowed head, whose eyes are level with the shoulders.
PERSON = np.array([[[-3.2, -4.3], [3.2, 3.0]], [[-6.5, 0.0], [6.5, 9.0]]])
NOBODY = np.zeros((0, 2, 2))
CIRCLE = 1.5  # focal lengths from the centre to a fisheye's rim
SOCKET = math.radians(55)  # from the axis
TABLE_MARGIN = 0.05  # metres


def boxes_of(faces: Iterable[Face], lens: Lens) -> Numbers:
    """What these people may cover of the image."""
    boxes = [face.eye_places.mean(0) * lens.size + face.eye_pixels * PERSON for face in faces]
    return np.nan_to_num(np.concatenate([NOBODY, *boxes]))


def outside(boxes: Numbers, pixels: Pixels) -> Numbers:
    """Whether each pixel is in none of the boxes."""
    inside = (pixels[:, None] >= boxes[:, 0]) & (pixels[:, None] <= boxes[:, 1])
    return np.asarray(~inside.all(2).any(1))


@dataclass(frozen=True)
class Foreground:
    people: Numbers  # boxes
    table: Table
    camera: Pose
    lens: Lens

    def directions(self, pixels: Pixels) -> Vectors:
        """In the workspace's frame."""
        return self.lens.unproject(pixels) @ self.camera.rotation.T

    def spares(self, pixels: Pixels) -> Numbers:
        """Whether each pixel shows the background."""
        return np.asarray(self._is_clear(pixels) & ~self._meets_table(pixels, margin=0.0))

    def shows_table(self, pixels: Pixels) -> Numbers:
        return np.asarray(self._is_clear(pixels) & self._meets_table(pixels, TABLE_MARGIN))

    def _is_clear(self, pixels: Pixels) -> Numbers:
        """Of people, and of the robot's own eye socket, which shows wherever the image circle does."""
        shows_circle = math.hypot(*self.lens.size) / 2 > CIRCLE * self.lens.focal[0]
        least_cosine = math.cos(SOCKET) if shows_circle else 0.0
        return np.asarray((self.lens.unproject(pixels)[:, 2] > least_cosine) & outside(self.people, pixels))

    def _meets_table(self, pixels: Pixels, margin: float) -> Numbers:
        position, directions = self.camera.position, self.directions(pixels)
        lengths = position[2] / np.maximum(-directions[:, 2:], 1e-6)
        from_centre = np.abs(position[:2] + lengths * directions[:, :2] - self.table.center)
        return np.asarray((from_centre < np.array(self.table.size) / 2 + margin).all(1))
