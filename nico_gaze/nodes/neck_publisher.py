"""Publishes the neck's joints from a lab's own program, which owns NICO's serial port. It needs only rclpy."""

import atexit
import math
import os
import threading
from collections.abc import Callable, Sequence

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState

from nico_gaze.defaults import JOINT_TOPIC, NECK_JOINTS


class NeckPublisher:
    """Works on a thread of its own until `close()`, the end of a `with` block, or the end of the program.

    `read_degrees` takes a joint's name. With nicomotion it is `robot.getAngle`, and with pypot
    `lambda joint: getattr(robot, joint).present_position`. Both give the last value that pypot's own thread read.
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
        return [math.radians(self._read_degrees(joint)) for joint in self._joints]

    def _run(self) -> None:
        while not self._stop.wait(self._period):
            try:
                message = JointState(name=self._joints, position=self._read())
            except Exception as error:  # the lab's own code; one bad reading must not end the joints for good
                self._node.get_logger().warning(f"cannot read the neck: {error!r}", throttle_duration_sec=5.0)
                continue
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(message)
