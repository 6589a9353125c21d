"""Objects that are added, moved and removed by topic."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from nico_gaze import msg
from nico_gaze.defaults import DETECTION_TOPICS, OBJECTS_TOPIC
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.messages import from_targets
from nico_gaze.nodes.names import SIGHTED, TARGETS, UNNAMED
from nico_gaze.scene.reports import report_of
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Target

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


class SightedObjects(Part):
    """What the lookout in another process has found."""

    def __init__(self, node: GazeNode, scene: Scene) -> None:
        super().__init__(node)
        self.subscribe(msg.TargetArray, SIGHTED, lambda message: scene.sight(from_targets(message)), LATCHED)


class SceneCopy(Part):
    """Keeps a scene the same as that of the attention stage, which is in another process."""

    def __init__(self, node: GazeNode, scene: Scene) -> None:
        super().__init__(node)
        self._scene = scene
        self._things: dict[str, list[Target]] = {TARGETS: [], UNNAMED: []}
        for topic in self._things:
            self.subscribe(msg.TargetArray, topic, partial(self._on_things, topic), LATCHED)

    def _on_things(self, topic: str, message: msg.TargetArray) -> None:
        self._things[topic] = from_targets(message)
        self._scene.copy(self._things[TARGETS], self._things[UNNAMED])
