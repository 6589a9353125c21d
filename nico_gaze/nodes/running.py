"""Runs a node: a clean start, two threads, and a clean stop."""

import signal
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import rclpy
from rclpy.exceptions import InvalidHandle, ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.parameters import CAMERA, LIFECYCLE, PIPELINE, Parameter
from nico_gaze.nodes.text_parameters import with_text_quoted


class Lane(SingleThreadedExecutor):
    """Runs either a node's frame callbacks or all its others, so that poses and services never wait for an image.

    rclpy's MultiThreadedExecutor would hand every frame from one thread to another, which costs latency.
    """

    def __init__(self, node: GazeNode, for_frames: bool) -> None:
        super().__init__(context=node.context)
        self._node, self._for_frames = node, for_frames
        if not for_frames:
            self.add_node(node)

    def get_nodes(self) -> list[GazeNode]:
        """A node can be added to only one executor."""
        return [self._node]

    def can_execute(self, entity: Any) -> bool:
        is_frame = entity.callback_group is self._node.frame_group
        return is_frame == self._for_frames and super().can_execute(entity)

    def run(self) -> None:
        try:
            while not self._node.finished:
                with suppress(InvalidHandle):  # the other lane has just closed a part
                    self.spin_once(timeout_sec=0.2)
        finally:
            self._node.finished = True
            self.shutdown()


def _spin(node: GazeNode) -> None:
    frames = Lane(node, for_frames=True)
    others = Lane(node, for_frames=False)
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(others.run)
        frames.run()
        job.result()


def _start_ros(parameters: Mapping[str, Parameter]) -> None:
    known = {**PIPELINE, **CAMERA, **parameters}  # one file may serve all the nodes
    text_names = {name for name, parameter in known.items() if isinstance(parameter.default, str)}
    try:
        with TemporaryDirectory() as scratch:
            arguments = with_text_quoted(sys.argv, text_names, Path(scratch))
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).partition(", at ")[0].split())
        raise GazeError(f"the ROS arguments or the parameter file cannot be read: {cause}") from error


def _run(node: GazeNode) -> None:
    # Our own handlers let a node still publish on its way out, and ignore a second Ctrl-C.
    def finish(*_: object) -> None:
        node.finished = True

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    try:
        if node.values["autostart"]:
            node.start()
        _spin(node)
    finally:
        node.close()
        rclpy.shutdown()


def run_node(name: str, parameters: Mapping[str, Parameter], assemble: Callable[[GazeNode], object]) -> None:
    cv2.setNumThreads(1)  # the views are too small to share out, and idle workers spin
    try:
        _start_ros(parameters)
        _run(GazeNode(name, {**parameters, **LIFECYCLE}, assemble))
    except (GazeError, ParameterException) as error:
        get_logger(name).fatal(str(error))
        sys.exit(1)
    finally:  # Python takes its own handlers away as it exits
        signal.signal(signal.SIGINT, signal.SIG_IGN)
