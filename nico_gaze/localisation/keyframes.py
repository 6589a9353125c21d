"""Knowing the room again: its corners, each with ORB's description and its direction in the workspace's frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Numbers, Pixels, RotationMatrix, Vector, Vectors
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.localisation.estimate import Standing
from nico_gaze.localisation.flow import cells_of, is_background
from nico_gaze.localisation.foreground import NOBODY, Foreground
from nico_gaze.localisation.thumbnail import FLAT, Thumbnail
from nico_gaze.localisation.turn import Turn, fit_turn
from nico_gaze.scene.background_file import DESCRIPTOR_BYTES, StoredKeyframe

CANDIDATES, A_CELL = 1500, 7  # features
LEAST_CONTRAST = 7  # grey levels
PATCH = 21  # pixels of a thumbnail that a descriptor covers
MOST_PAIRS = 150
MOST_UNLIKE = 64  # of a descriptor's 256 bits
TOLERANCE = 3.0  # pixels of a thumbnail; the camera also shifts a little when it turns
FEWEST_INLIERS = 14
FEWEST_FEATURES = 2 * FEWEST_INLIERS


def _spread_out(corners: Sequence[cv2.KeyPoint]) -> list[cv2.KeyPoint]:
    """The strongest of each cell, so that a book or a tray does not outvote the room."""
    if not corners:
        return []
    cells = cells_of(np.array(cv2.KeyPoint.convert(corners)))
    order = np.lexsort(([-corner.response for corner in corners], cells))
    ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return [corners[index] for index in order[ranks < A_CELL]]


@dataclass(frozen=True)
class Features:
    points: Pixels  # in the thumbnail
    pixels: Pixels  # in the image
    descriptors: Numbers
    scale: float  # of the thumbnail

    @classmethod
    def of(cls, thumbnail: Thumbnail, people: Numbers = NOBODY) -> "Features":
        """People are painted out first, so that no descriptor holds anything of a face."""
        picture, usable = thumbnail.contrast.copy(), thumbnail.usable.copy()
        for (left, top), (right, bottom) in thumbnail.from_image(people).astype(int).tolist():
            cv2.rectangle(picture, (left, top), (right, bottom), (FLAT,), -1)
            cv2.rectangle(usable, (left - 4, top - 4), (right + 4, bottom + 4), (0,), -1)
        finder = cv2.ORB.create(CANDIDATES, 1.25, 4, PATCH // 2 + 2, patchSize=PATCH, fastThreshold=LEAST_CONTRAST)
        corners, descriptors = finder.compute(picture, _spread_out(finder.detect(picture, usable)))
        points = np.reshape([corner.pt for corner in corners], (-1, 2))
        descriptors = descriptors if len(points) else np.zeros((0, DESCRIPTOR_BYTES), np.uint8)
        return cls(points, thumbnail.to_image(points), descriptors, thumbnail.scale)


@dataclass(frozen=True, eq=False)
class Keyframe:
    rotation: RotationMatrix  # of the camera
    position: Vector
    directions: Vectors
    descriptors: Numbers
    zoom: float = 1.0
    shift: Vector = field(default_factory=lambda: np.zeros(3))  # of the camera, from where the rig has it
    standing: Standing = Standing.CHECKED

    @classmethod
    def of(cls, features: Features, foreground: Foreground) -> "Keyframe | None":
        """None where too little of the room shows."""
        kept, camera = foreground.spares(features.pixels), foreground.camera
        if kept.sum() < FEWEST_FEATURES or not is_background(features.points[kept]):
            return None
        return cls(
            camera.rotation, camera.position, foreground.directions(features.pixels[kept]), features.descriptors[kept]
        )

    @classmethod
    def from_stored(cls, stored: StoredKeyframe) -> "Keyframe":
        descriptors = np.frombuffer(stored.descriptors, np.uint8).reshape(-1, DESCRIPTOR_BYTES)
        camera = Pose.from_quaternion(stored.position, stored.orientation)
        return cls(camera.rotation, camera.position, np.reshape(stored.directions, (-1, 3)), descriptors)

    def stored(self, camera: Camera) -> StoredKeyframe:
        return StoredKeyframe(
            camera=camera,
            position=self.position.round(4).tolist(),
            orientation=Pose(self.rotation, self.position).quaternion.round(7).tolist(),
            directions=self.directions.round(4).tolist(),
            descriptors=self.descriptors.tobytes(),
        )

    def match(self, features: Features, lens: Lens) -> Turn | None:
        """The camera's rotation in the workspace's frame, if it sees this part of the room."""
        if min(len(features.points), len(self.directions)) < FEWEST_INLIERS:
            return None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(features.descriptors, self.descriptors)
        best = sorted(matches, key=lambda match: match.distance)[:MOST_PAIRS]
        pairs = [(match.queryIdx, match.trainIdx) for match in best if match.distance <= MOST_UNLIKE]
        if len(pairs) < FEWEST_INLIERS:
            return None
        seen, known = np.transpose(pairs)
        turn = fit_turn(self.directions[known], features.pixels[seen], lens, TOLERANCE / features.scale, tries=100)
        if turn and turn.inliers.sum() >= FEWEST_INLIERS and is_background(features.points[seen][turn.inliers]):
            return turn
        return None
