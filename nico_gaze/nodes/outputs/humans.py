"""The topics of REP-155 (ROS4HRI), where `hri_msgs` is installed."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from nico_gaze.attention.result import Result
from nico_gaze.geometry.arrays import Pixels
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.lens import Lens
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.stamps import header
from nico_gaze.people.stage import Gazes
from nico_gaze.perception.faces.face import CameraFaces, Face
from nico_gaze.perception.faces.landmarks import eye_points
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import PERSON, ROBOT

HAS_HRI = find_spec("hri_msgs") is not None
if HAS_HRI:
    from hri_msgs import msg as hri

# The mesh's points for the first 68 of its landmarks: jaw, brows, nose, eyes and mouth.
LANDMARKS = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,
    168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
]  # fmt: skip
SAME_FACE = 0.08  # radians


def human_id(id: int) -> str:
    """A part of a topic's name must not begin with a digit."""
    return f"p{id}"


def _landmarks(face: Face, places: Pixels, lens: Lens, stamped: Any) -> Any:
    """The mesh has no pupils. The eyes' middles stand in, with no confidence."""
    points = zip([*places[LANDMARKS].tolist(), *face.eye_places.tolist()], [face.score] * 68 + [0.0] * 2, strict=True)
    marks = [hri.NormalizedPointOfInterest2D(x=x, y=y, c=float(sure)) for (x, y), sure in points]
    return hri.FacialLandmarks(header=stamped, landmarks=marks, width=lens.size[0], height=lens.size[1])


class FacesForHumans(Part):
    def __init__(self, node: GazeNode, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._tracked = self.publisher(hri.IdsList, "/humans/faces/tracked", 1) if HAS_HRI else None
        self._faces: dict[int, tuple[Any, Any]] = {}
        self.opened.callback(self._keep_only, set())

    def publish(self, gazes: Gazes, views: Sequence[CameraFaces]) -> None:
        if not self._tracked or not self._tracked.get_subscription_count():
            return
        seen = views[0]
        stamped, ids = header(seen.stamp, seen.frame_id), {person.id for person in gazes.people}
        self._tracked.publish(hri.IdsList(header=stamped, ids=[human_id(person.id) for person in gazes.people]))
        self._keep_only(ids)
        lens, camera = self._rig.seen_through.get(seen.camera), gazes.cameras.get(seen.camera)
        if lens is None or camera is None:
            return
        for person in gazes.people:
            bearing = unit(camera.inverse().apply(person.origin))
            for face in seen.faces:
                if math.dist(unit(eye_points(face.points).sum(0)), bearing) < SAME_FACE:
                    self._describe(person.id, face, lens, stamped)

    def clear(self) -> None:
        if self._tracked:
            self._tracked.publish(hri.IdsList(header=header(self.node.now(), "")))

    def _describe(self, id: int, face: Face, lens: Lens, stamped: Any) -> None:
        if id not in self._faces:
            topics = (hri.NormalizedRegionOfInterest2D, "roi"), (hri.FacialLandmarks, "landmarks")
            region, marks = (
                self.node.create_publisher(kind, f"/humans/faces/{human_id(id)}/{name}", 1) for kind, name in topics
            )
            self._faces[id] = region, marks
        region, marks = self._faces[id]
        places = np.nan_to_num(lens.project(face.points.astype(float)) / lens.size).clip(0, 1)
        (left, top), (right, bottom) = places.min(0).tolist(), places.max(0).tolist()
        box = {"xmin": left, "ymin": top, "xmax": right, "ymax": bottom}
        region.publish(hri.NormalizedRegionOfInterest2D(header=stamped, c=float(face.score), **box))
        if marks.get_subscription_count():
            marks.publish(_landmarks(face, places, lens, stamped))

    def _keep_only(self, ids: set[int]) -> None:
        for id in self._faces.keys() - ids:
            for publisher in self._faces.pop(id):
                self.node.destroy_publisher(publisher)


class GazingForHumans(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._gazing = self.publisher(hri.Gaze, "/humans/interactions/gazing", 20) if HAS_HRI else None

    def publish(self, result: Result) -> None:
        """An empty receiver is the robot."""
        if not self._gazing or not self._gazing.get_subscription_count():
            return
        receivers = {f"{PERSON}{person.id}": human_id(person.id) for person in result.people} | {ROBOT: ""}
        for person in result.people:
            if person.attended in receivers:
                stamped = header(result.stamp, result.frame_id)
                self._gazing.publish(
                    hri.Gaze(header=stamped, sender=human_id(person.id), receiver=receivers[person.attended])
                )
