"""`gaze/attended_object`: the one answer that behaviours act on, which must never be left standing."""

import time

from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from nico_gaze import msg
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.outputs.records import ATTENTION

ATTENDED_OBJECT = "gaze/attended_object"
LISTENING = 1.0  # seconds in which another pipeline that is at work would publish
DISCOVERY = 3.0  # seconds in which a new node finds the others


def _another_at_work(node: GazeNode, seconds: float) -> bool:
    """Counting publishers cannot tell, because a killed node is counted for another 20 s."""
    listener = Node("_gaze_listener", use_global_arguments=False, start_parameter_services=False, enable_rosout=False)
    heard: list[msg.AttentionArray] = []
    listener.create_subscription(msg.AttentionArray, node.resolve_topic_name(ATTENTION), heard.append, 1)
    executor, end = SingleThreadedExecutor(), time.monotonic() + seconds
    executor.add_node(listener)
    while not heard and time.monotonic() < end:
        executor.spin_once(timeout_sec=0.05)
    executor.shutdown()
    listener.destroy_node()
    return bool(heard)


class Announcer(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._publisher = self.publisher(String, ATTENDED_OBJECT, LATCHED)
        self._target: str | None = None
        self._had_rival = False
        self.every(0.5, self._outlast_rivals, with_frames=True)

    def announce(self, target: str) -> None:
        if target != self._target:
            self._target = target
            self._publisher.publish(String(data=target))

    def clear(self) -> None:
        """Waits until the subscribers have it, because the node is about to end."""
        self.announce("")
        self._publisher.wait_for_all_acked(Duration(seconds=1))

    def close(self) -> None:
        """Clear the target, unless it is now another pipeline's."""
        if self._target and not (self._has_rival and _another_at_work(self.node, LISTENING)):
            self.clear()
        self._target = ""
        super().close()

    @property
    def _has_rival(self) -> bool:
        return bool(self.node.count_publishers(self._publisher.topic_name) > 1)

    def _outlast_rivals(self) -> None:
        """Subscribers keep whoever spoke last, so a node that knows a target repeats it until it is alone again."""
        has_rival = self._has_rival
        if self._target and (has_rival or self._had_rival):
            self._publisher.publish(String(data=self._target))
        self._had_rival = has_rival
        advice = f"another node publishes {self._publisher.topic_name} too; stop it, or give each its own namespace"
        self.node.health.report("rival", advice if has_rival else None)


def clear_target(node: GazeNode) -> None:
    """What the launch file runs in place of a pipeline that was killed before it could do this itself."""
    announcer = Announcer(node)
    if not _another_at_work(node, DISCOVERY):
        announcer.clear()
    node.finished = True
