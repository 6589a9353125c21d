"""Publishes the neck's joints from a lab's own program, which owns NICO's serial port. It needs only rclpy."""

import atexit
import math
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState

from nico_gaze.defaults import JOINT_TOPIC, NECK_JOINTS
from nico_gaze.errors import GazeError


class NeckPublisher:
    """Works on a thread of its own until `close()`, the end of a `with` block, or the end of the program.

    `read_degrees` takes a joint's name. With nicomotion it is `robot.getAngle`, and with pypot
    `lambda joint: getattr(robot, joint).present_position`. Both give the last value that pypot's own thread read.
    Give `robot.getAngle` itself, not wrapped in a function, so that a missing motor can be noticed.
    """

    def __init__(
        self,
        read_degrees: Callable[[str], float],
        topic: str = JOINT_TOPIC,
        joints: Sequence[str] = NECK_JOINTS,
        rate: float = 50.0,
    ) -> None:
        self._read_degrees, self._joints, self._period = read_degrees, list(joints), 1 / rate
        self._read()  # so that a wrong name fails here, in the caller's thread
        # A context of its own leaves the program's use of rclpy, and its Ctrl-C, alone.
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = Node(f"nico_neck_{os.getpid()}", context=self._context, start_parameter_services=False)
        self._publisher = self._node.create_publisher(JointState, topic, 10)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._stop.set()
        self._thread.join()
        if self._context.ok():
            self._node.destroy_node()
            rclpy.shutdown(context=self._context)

    def __enter__(self) -> "NeckPublisher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> list[float]:
        return [math.radians(self._read_joint(joint)) for joint in self._joints]

    def _read_joint(self, joint: str) -> float:
        degrees = self._read_degrees(joint)
        # nicomotion's getAngle gives 0.0 for a motor that it has not found, and for every joint after `cleanup()`.
        robot: Any = getattr(self._read_degrees, "__self__", None)
        if degrees == 0 and hasattr(robot, "getJointNames") and joint not in robot.getJointNames():
            raise GazeError(f"the robot has no joint `{joint}`; check that motor's cable, and the motor configuration")
        if not math.isfinite(degrees):
            raise GazeError(f"the joint `{joint}` reads {degrees}, which is no angle")
        return degrees

    def _run(self) -> None:
        while not self._stop.wait(self._period):
            try:
                message = JointState(name=self._joints, position=self._read())
            except Exception as error:  # the lab's own code; one bad reading must not end the joints for good
                self._node.get_logger().warning(f"cannot read the neck: {error!r}", throttle_duration_sec=5.0)
                continue
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(message)
