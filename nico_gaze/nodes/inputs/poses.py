"""What tells the rig where the cameras are: the neck's joints, and TF where the ROS install has it."""

import threading
from importlib.util import find_spec
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import JointState

from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.stamps import seconds, stamp_of
from nico_gaze.scene.rig import Rig

HAS_TF = find_spec("tf2_ros") is not None  # the community builds on PyPI do not
if HAS_TF:
    import tf2_ros

JOINTS_QOS = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


class LiveTransforms(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._buffer: Any = None
        self._starting = threading.Lock()

    def listen(self) -> None:
        """Only once it is needed: following a robot's whole tree is not free."""
        with self._starting:
            if self._buffer is None:
                self._buffer = tf2_ros.Buffer()
                self.opened.callback(tf2_ros.TransformListener(self._buffer, self.node).unregister)

    def forget(self) -> None:
        """After the images' time jumps back, TF would ignore all new poses as too old."""
        if self._buffer is not None:
            self._buffer.clear()

    def lookup(self, parent: str, child: str, stamp: float, max_age: float) -> Pose | None:
        """The pose at `stamp`, or the newest one if that is recent enough. It never waits."""
        self.listen()
        for when in (Time.from_msg(stamp_of(stamp)), Time()):
            try:
                found = self._buffer.lookup_transform(parent, child, when)
            except tf2_ros.TransformException:
                continue
            known_at = seconds(found.header.stamp)  # zero for a chain of static transforms
            if not known_at or abs(known_at - stamp) <= max_age:
                return messages.from_pose(found.transform.translation, found.transform.rotation)
        return None


class Poses(Part):
    def __init__(self, node: GazeNode, rig: Rig, joint_topic: str) -> None:
        super().__init__(node)
        if node.settings.pose_source == "tf" and not HAS_TF:
            raise GazeError("pose_source tf needs tf2_ros, which this ROS install lacks")
        self._rig, self._joint_topic, self._hears_joints = rig, joint_topic, False
        self._transforms = LiveTransforms(node)
        if HAS_TF:
            rig.follow(self._transforms, on_jump=self._transforms.forget)
        self.refresh()
        self.every(0.25, self.refresh, with_frames=True)  # a set-up may begin on any thread

    def refresh(self) -> None:
        """Listen to what the rig needs."""
        if self._rig.necks and not self._hears_joints:
            self._hears_joints = True
            self.subscribe(JointState, self._joint_topic, self._on_joints, JOINTS_QOS)
        if HAS_TF and self._rig.pose_source == "tf":
            self._transforms.listen()

    def _on_joints(self, message: JointState) -> None:
        for neck in self._rig.necks:
            stamp = seconds(message.header.stamp) or self.node.now()
            neck.add(stamp, dict(zip(message.name, message.position, strict=False)))
