"""What a behaviour needs of the pipeline, as plain calls that block. It needs only rclpy."""

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from nico_gaze.action import WaitForLook
from nico_gaze.errors import GazeError
from nico_gaze.msg import TargetArray
from nico_gaze.nodes import names
from nico_gaze.srv import LookAt

PATIENCE = 30.0  # seconds for the pipeline to come up
GONE = 2.0  # and for it to be missed


class GazeClient:
    """It has a ROS context of its own, so the program around it need not use ROS at all."""

    def __init__(self, namespace: str = "", keep_going: Callable[[], bool] = lambda: True) -> None:
        """A call that is waiting raises `InterruptedError` once `keep_going` gives false."""
        self._keep_going, self._context = keep_going, rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        node = self._node = Node(f"gaze_client_{os.getpid()}", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._waits = ActionClient(node, WaitForLook, names.WAIT_FOR_LOOK)
        self._aims = node.create_client(LookAt, names.LOOK_AT)
        self._targets: TargetArray | None = None
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._told = node.create_publisher(String, names.ROBOT_TARGET, latched)
        node.create_subscription(
            TargetArray, names.TARGETS, lambda message: setattr(self, "_targets", message), latched
        )

    def __enter__(self) -> "GazeClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._executor.shutdown()
        self._waits.destroy()
        self._node.destroy_node()
        rclpy.shutdown(context=self._context)

    def objects(self) -> list[str]:
        self._executor.spin_once(timeout_sec=0)
        self._until(lambda: self._targets is not None, PATIENCE)
        return list(dict.fromkeys(thing.group or thing.id for thing in self._targets.targets)) if self._targets else []

    def wait_for_look(self, *targets: str, dwell: float = 0, timeout: float = 0, person: int = 0) -> WaitForLook.Result:
        self._until(self._waits.server_is_ready, PATIENCE)
        goal = WaitForLook.Goal(targets=list(targets), dwell=float(dwell), timeout=float(timeout), person=person)
        handle = self._answer(self._waits.send_goal_async(goal))
        if not handle.accepted:
            raise GazeError("the pipeline refused to wait: it is not active, or a time is negative")
        try:
            return self._answer(handle.get_result_async()).result
        except BaseException:
            handle.cancel_goal_async()
            raise

    def look_at(self, target: str = "", keep_face: bool = True) -> LookAt.Response:
        """The angles to send to your neck. From now on, the robot counts as looking at `target`."""
        self._until(lambda: self._aims.service_is_ready() and self._told.get_subscription_count(), PATIENCE)
        aim = self._answer(self._aims.call_async(LookAt.Request(target=target, keep_face=keep_face)))
        if not aim.success:
            raise GazeError(aim.message)
        self.robot_looks_at(target)
        return aim

    def robot_looks_at(self, target: str) -> None:
        """For a robot that points or speaks, or whose neck is aimed by other means. Empty: at nothing."""
        self._told.publish(String(data=target))

    def _answer(self, future: Any) -> Any:
        while not future.done():
            self._until(lambda: future.done() or self._waits.server_is_ready(), GONE)
            self._spin()
        return future.result()

    def _until(self, condition: Callable[[], object], patience: float) -> None:
        end = time.monotonic() + patience
        while not condition():
            if time.monotonic() > end:
                raise GazeError(f"no gaze pipeline answers in the namespace {self._node.get_namespace()}")
            self._spin()

    def _spin(self) -> None:
        if not self._keep_going():
            raise InterruptedError
        self._executor.spin_once(timeout_sec=0.1)
