"""Objects that are added, moved and removed by topic."""

from nico_gaze import msg
from nico_gaze.defaults import OBJECTS_TOPIC
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.scene.reports import report_of
from nico_gaze.scene.scene import Scene


class ObjectReports(Part):
    def __init__(self, node: GazeNode, scene: Scene) -> None:
        super().__init__(node)
        self._scene = scene
        self.subscribe(msg.TableObjectArray, OBJECTS_TOPIC, self._on_report, 20)
        self.every(0.2, self._tend)

    def _on_report(self, message: msg.TableObjectArray) -> None:
        self._scene.report(report_of(message), self.node.now())
        self.node.health.report_all("scene", self._scene.problems)

    def _tend(self) -> None:
        """Also while no frames come."""
        self._scene.advance(self.node.now())
        self.node.health.report_all("scene", self._scene.problems)
