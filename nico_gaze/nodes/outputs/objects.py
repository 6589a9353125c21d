"""The scene's objects, for a lab's programs and for the stages in other processes."""

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from nico_gaze import msg
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Targets

CURRENT_OBJECTS = "gaze/current_objects"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class ObjectsOutput(Part):
    def __init__(self, node: GazeNode, scene: Scene, frame_id: str) -> None:
        super().__init__(node)
        self._scene, self._frame_id = scene, frame_id
        self._objects = self.publisher(msg.TableObjectArray, CURRENT_OBJECTS, LATCHED)
        self._sent: Targets | None = None
        self.every(0.2, self._publish_changes)

    def _publish_changes(self) -> None:
        objects = self._scene.objects
        if objects is not self._sent:
            self._sent = objects
            header = Header(stamp=self.node.get_clock().now().to_msg(), frame_id=self._frame_id)
            entries = [messages.table_object(thing.id, thing.position, thing.size) for thing in objects.each]
            self._objects.publish(msg.TableObjectArray(header=header, objects=entries))
