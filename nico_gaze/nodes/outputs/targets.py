"""The scene's objects, for a lab's programs and for the stages in other processes."""

from collections.abc import Sequence

from nico_gaze import msg
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.names import SIGHTED, TARGETS, UNNAMED
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Target, Targets


class TargetsOutput(Part):
    def __init__(self, node: GazeNode, scene: Scene, rig: Rig) -> None:
        super().__init__(node)
        self._scene, self._rig = scene, rig
        self._publishers = {topic: self.publisher(msg.TargetArray, topic, LATCHED) for topic in (TARGETS, UNNAMED)}
        self._sent: dict[str, Targets] = {}
        self.every(0.1, self._publish_changes)

    def _publish_changes(self) -> None:
        for topic, things in ((TARGETS, self._scene.objects), (UNNAMED, self._scene.unnamed)):
            if things is not self._sent.get(topic):
                self._sent[topic] = things
                stamped = header(self.node.now(), self._rig.frame_id)
                self._publishers[topic].publish(messages.targets(things.each, stamped))


class SightedOutput(Part):
    """What the lookout has found, for the attention stage in another process."""

    def __init__(self, node: GazeNode, scene: Scene, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._publisher = self.publisher(msg.TargetArray, SIGHTED, LATCHED)
        self._sent: Sequence[Target] = ()
        self.every(0.03, lambda: self._publish_change(scene.sighted))
        self.opened.callback(self._publish_change, ())

    def _publish_change(self, things: Sequence[Target]) -> None:
        if things is not self._sent:
            self._sent = things
            self._publisher.publish(messages.targets(things, header(self.node.now(), self._rig.frame_id)))
