"""The scene's objects, for a lab's programs and for the stages in other processes."""

from nico_gaze import msg
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.names import TARGETS
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Targets


class TargetsOutput(Part):
    def __init__(self, node: GazeNode, scene: Scene, rig: Rig) -> None:
        super().__init__(node)
        self._scene, self._rig = scene, rig
        self._targets = self.publisher(msg.TargetArray, TARGETS, LATCHED)
        self._sent: Targets | None = None
        self.every(0.1, self._publish_changes)

    def _publish_changes(self) -> None:
        objects = self._scene.objects
        if objects is not self._sent:
            self._sent = objects
            self._targets.publish(messages.targets(objects.each, header(self.node.now(), self._rig.frame_id)))
