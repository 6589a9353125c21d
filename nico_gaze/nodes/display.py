"""Markers and the overlay image, drawn only while somebody subscribes."""

from collections import deque

from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from nico_gaze.attention.objects import Objects
from nico_gaze.attention.stage import Result
from nico_gaze.attention.workspace import Workspace
from nico_gaze.drawing.overlay import draw_overlay
from nico_gaze.nodes import markers
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.cameras import Cameras, Shot
from nico_gaze.nodes.images import image_message

OVERLAY = "gaze/overlay"


class Display:
    def __init__(self, node: GazeNode, workspace: Workspace | None, objects: Objects) -> None:
        self._node, self._workspace, self._objects = node, workspace, objects
        self._markers = node.create_publisher(MarkerArray, "gaze/markers", 5)
        self._overlay = node.create_publisher(Image, OVERLAY, 1)
        self._shots: deque[Shot] = deque(maxlen=6)
        self._attended: set[str | None] = set()
        self._drawn: object = None  # what the workspace's markers last showed
        node.shared(Cameras).add_listener(self._shots.append, lambda: self._overlay.get_subscription_count() > 0)
        node.every(1.0, self._repeat, with_frames=True)

    def show(self, result: Result, header: Header) -> None:
        self._attended = {person.attended for person in result.people}
        if self._markers.get_subscription_count():
            with self._node.health.timing("markers"):
                self._publish(markers.people_markers(result, header))
        if not self._overlay.get_subscription_count():
            self._shots.clear()
        elif self._shots:
            # A stage in another process stamps an unstamped image itself, so take the nearest.
            shot = min(self._shots, key=lambda shot: (abs(shot.stamp - result.stamp), shot.camera))
            with self._node.health.timing("overlay"):
                table = self._workspace.table if self._workspace else None
                self._overlay.publish(
                    image_message(draw_overlay(shot.image, shot.lens, shot.camera, result, table), shot.header)
                )

    def clear(self) -> None:
        self._attended = set()
        self._repeat()

    def _repeat(self) -> None:
        """For an rviz that has only just started, and while no frames come."""
        self._drawn = None
        if self._markers.get_subscription_count():
            self._publish([])

    def _publish(self, people: list[markers.Marker]) -> None:
        state = self._objects.current, self._attended
        if self._workspace and state != self._drawn:
            self._drawn = state
            people = markers.workspace_markers(self._workspace, *state) + people
        if people:
            self._markers.publish(MarkerArray(markers=people))
