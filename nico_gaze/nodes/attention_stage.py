"""The attention stage in ROS: table points, targets, and clearing them when frames stop."""

import time

import numpy as np
from geometry_msgs.msg import PointStamped
from std_msgs.msg import Header

from nico_gaze import msg
from nico_gaze.attention import stage
from nico_gaze.attention.selection import Steadiness
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import messages
from nico_gaze.nodes.announcer import ATTENTION, Announcer
from nico_gaze.nodes.base import GazeNode, workspace_of
from nico_gaze.nodes.display import Display
from nico_gaze.nodes.live_objects import objects_of
from nico_gaze.nodes.perception_stages import DEPTH
from nico_gaze.nodes.transforms import Transforms
from nico_gaze.perception.gaze_stage import GazeFrame

STEADINESS = ("min_probability", "switch_time", "blink_time")


class AttentionStage:
    def __init__(self, node: GazeNode) -> None:
        self._node = node
        workspace = node.shared(workspace_of)
        self._stage = stage.AttentionStage(workspace, node.shared(objects_of))
        self._display = Display(node, workspace, self._stage.objects)
        self._transforms: Transforms = node.shared(Transforms)
        self._attention = node.create_publisher(msg.AttentionArray, ATTENTION, DEPTH)
        self._table_point = node.create_publisher(PointStamped, "gaze/table_point", DEPTH)
        self._announcer = Announcer(node)
        self._last: tuple[float, str] | None = None  # when the newest frame came, and its frame_id
        node.declare(*STEADINESS, "timeout")
        node.every(0.1, self._watch, with_frames=True)
        node.farewells.append(self._announcer.leave)
        self._announcer.announce("")

    def receive(self, message: msg.GazeEstimateArray) -> None:
        self.process(messages.from_estimates(message), message.header)

    def process(self, frame: GazeFrame, header: Header) -> None:
        health, self._last = self._node.health, (time.monotonic(), header.frame_id)
        with health.timing("attention"):
            self._stage.steadiness = Steadiness(*map(self._node.setting, STEADINESS))
            result = self._stage.attend(frame)
        self._announcer.announce(result.attended or "")
        if self._attention.get_subscription_count():
            self._attention.publish(messages.attention(result.people, header))
        if result.people and result.people[0].table_point is not None and self._table_point.get_subscription_count():
            self._table_point.publish(PointStamped(header=header, point=messages.point(result.people[0].table_point)))
        health.count("results")
        health.record("latency", self._node.now() - frame.stamp)
        if self._transforms.broadcasting:
            foci = {f"focus_{person.id}": result.focus(person) for person in result.people}
            self._transforms.broadcast(
                header, {name: Pose(np.eye(3), at) for name, at in foci.items() if at is not None}
            )
        self._display.show(result, header)

    def _watch(self) -> None:
        if self._last and time.monotonic() - self._last[0] > self._node.setting("timeout"):
            header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._last[1])
            self._last = None
            self._stage.reset()
            self._announcer.announce("")
            self._attention.publish(messages.attention((), header))
            self._display.clear()
