"""Finding ArUco tags through any lens."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from nico_gaze.capture import Capture
from nico_gaze.geometry.arrays import Image, Pixels
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.workspace import TaggedObject
from nico_gaze.settings import Settings

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_100)
CORNERS = np.array([[-0.5, 0.5, 0], [0.5, 0.5, 0], [0.5, -0.5, 0], [-0.5, -0.5, 0]])
CLOSE_UP = 160  # pixels of the view in which a tag is measured


def _detect(grey: Image, refine: bool) -> list[tuple[int, Pixels]]:
    settings = cv2.aruco.DetectorParameters()
    settings.errorCorrectionRate = 0  # a misread tag would put an object in the wrong place
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX if refine else cv2.aruco.CORNER_REFINE_NONE
    corners, tags, _ = cv2.aruco.ArucoDetector(DICTIONARY, settings).detectMarkers(grey)
    return [(int(tags[index][0]), quad[0].astype(float)) for index, quad in enumerate(corners)]


def find_tags(image: Image, lens: Lens, sizes: Mapping[int, float]) -> dict[int, Pose]:
    """The pose in the camera's frame of each tag in `sizes` that is seen exactly once; z points out of it."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    found = _detect(grey, refine=False)
    poses = {}
    for tag, pixels in found:
        rays = lens.unproject(pixels)
        if tag not in sizes or np.isnan(rays).any() or sum(other == tag for other, _ in found) > 1:
            continue
        # The lens bends a tag's edges, so its corners are measured in a view aimed at it.
        reach = np.linalg.norm(rays - rays.mean(0), axis=1).max()
        view = View(optical_frame(rays.mean(0)), CLOSE_UP / (3 * reach), (CLOSE_UP, CLOSE_UP))
        corners = dict(_detect(view.sample(grey, lens), refine=True)).get(tag)
        if corners is not None:
            flat = (corners - view.centre) / view.focal
            _, turn, shift = cv2.solvePnP(CORNERS * sizes[tag], flat, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
            poses[tag] = Pose(view.rotation @ cv2.Rodrigues(turn)[0], view.rotation @ shift.ravel())
    return poses


class TagSource:
    """Reports the workspace's `tagged_objects` wherever their tags are seen, `tag_rate` times a second."""

    def __init__(self, things: Sequence[TaggedObject], settings: Settings) -> None:
        self._things, self._settings = {thing.tag: thing for thing in things}, settings
        self.reset()

    def reset(self) -> None:
        self._searched = -math.inf

    def look(self, capture: Capture) -> Report | None:
        """None while no search is due. It stays with the first eye, so that objects do not hop between estimates."""
        shot = capture.shots[0]
        camera = capture.poses.known.get(shot.camera)
        is_due = abs(capture.now - self._searched) * self._settings.tag_rate >= 1
        if not is_due or camera is None or shot.lens.trust is Trust.ASSUMED:
            return None
        self._searched = capture.now
        changes = []
        sizes = {tag: thing.tag_size for tag, thing in self._things.items()}
        for tag, pose in find_tags(shot.image, shot.lens, sizes).items():
            thing = self._things[tag]
            changes.append(Change(thing.id, thing.centre(camera @ pose), thing.size))
        return Report(changes, shot.stamp)
