"""Objects that are added, moved and removed by topic."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from nico_gaze import msg
from nico_gaze.defaults import DETECTION_TOPICS, OBJECTS_TOPIC
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.scene.reports import report_of
from nico_gaze.scene.scene import Scene

DETECTIONS_QOS = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears every kind of publisher


class ObjectReports(Part):
    def __init__(self, node: GazeNode, scene: Scene) -> None:
        super().__init__(node)
        self._scene = scene
        self.subscribe(msg.TableObjectArray, OBJECTS_TOPIC, self._on_report, 20)
        if find_spec("vision_msgs"):
            for kind, topic in DETECTION_TOPICS.items():
                self.subscribe(getattr(import_module("vision_msgs.msg"), kind), topic, self._on_report, DETECTIONS_QOS)
        self.every(0.2, self._tend)

    def _on_report(self, message: Any) -> None:
        self._scene.report(report_of(message), self.node.now())
        self.node.health.report_all("scene", self._scene.problems)

    def _tend(self) -> None:
        """Also while no frames come."""
        self._scene.advance(self.node.now())
        self.node.health.report_all("scene", self._scene.problems)
