"""All that is published about attention, and its clearing when the frames stop."""

import time
from collections.abc import Callable

from nico_gaze.attention.result import Result
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.outputs.announcer import Announcer
from nico_gaze.nodes.outputs.markers import MarkersOutput
from nico_gaze.nodes.outputs.objects import ObjectsOutput
from nico_gaze.nodes.outputs.overlay import OverlayOutput
from nico_gaze.nodes.outputs.records import AttentionOutput
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene


class ResultOutputs(Part):
    def __init__(
        self, node: GazeNode, images: Images, rig: Rig, scene: Scene, on_timeout: Callable[[], object]
    ) -> None:
        super().__init__(node)
        self._on_timeout = on_timeout
        self._attention = AttentionOutput(node)
        self._markers = MarkersOutput(node, rig.workspace, scene)
        self._overlay = OverlayOutput(node, images, rig)
        ObjectsOutput(node, scene, rig.frame_id)
        self._announcer = Announcer(node)
        self._announcer.announce("")
        self._newest: float | None = None  # when the last result came
        self.every(0.1, self._watch, with_frames=True)

    def publish(self, result: Result) -> None:
        self._newest = time.monotonic()
        self._announcer.announce(result.attended or "")
        self._attention.publish(result)
        self.node.health.count("results")
        self.node.health.record("latency", self.node.now() - result.stamp)
        self._markers.publish(result)
        self._overlay.publish(result)

    def _watch(self) -> None:
        if self._newest is not None and time.monotonic() - self._newest > self.node.values["timeout"]:
            self._newest = None
            self._on_timeout()
            self._announcer.announce("")
            self._attention.clear()
            self._markers.clear()
