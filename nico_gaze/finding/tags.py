"""Finding ArUco tags through any lens."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from nico_gaze.finding.watch import Sight, Watch
from nico_gaze.geometry.arrays import Image, Pixels
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.view import View
from nico_gaze.scene.placing import Outline, Place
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
    return [(int(tags.flat[index]), quad[0].astype(float)) for index, quad in enumerate(corners)]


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


class TaggedObjects:
    """Searches for the workspace's `tagged_objects`, `tag_rate` times a second."""

    def __init__(self, things: Sequence[TaggedObject], settings: Settings) -> None:
        self._things, self._settings = {thing.tag: thing for thing in things}, settings
        self._watches: dict[int, Watch] = {}
        self._searched = -math.inf

    def relist(self, things: Sequence[TaggedObject]) -> None:
        """What has been found stays, if its tag is still listed."""
        self._things, self._searched = {thing.tag: thing for thing in things}, -math.inf
        self._watches = {tag: watch for tag, watch in self._watches.items() if tag in self._things}
        for tag, watch in self._watches.items():
            watch.describe(self._things[tag].id, self._things[tag])

    def reset(self) -> None:
        self._searched = -math.inf
        self._watches = {}

    @property
    def watches(self) -> list[Watch]:
        return list(self._watches.values())

    def look(self, sight: Sight) -> None:
        shot, viewpoint = sight.shot, sight.camera.position
        if (shot.time - self._searched) * self._settings.tag_rate < 1:
            return
        self._searched = shot.time
        sizes = {tag: thing.tag_size for tag, thing in self._things.items()}
        for tag, pose in find_tags(shot.image, shot.lens, sizes).items():
            thing = self._things[tag]
            centre = thing.centre(sight.camera @ pose)
            radius = max(*thing.size, thing.tag_size) / 2 / math.dist(centre, viewpoint)
            outline = Outline(viewpoint, unit(centre - viewpoint), radius, radius)
            self._watches[tag] = Watch(thing.id, thing, outline, Place(centre, thing.size, 0.0), sight, follows=False)
