"""Live topics for the command line: images with their poses and objects, and points clicked in rviz."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.signals import SignalHandlerOptions

from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Vector
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments
from nico_gaze.nodes.inputs.objects import ObjectReports
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.points import from_point
from nico_gaze.nodes.running import Lane
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene

PATIENCE = 10.0  # seconds without an image


@contextmanager
def _listener() -> Iterator[tuple[GazeNode, Lane]]:
    """A node, and its lane for frames, which the caller spins. Everything else is served meanwhile."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = GazeNode(
        f"nico_gaze_{os.getpid()}", {}, lambda _: None, context=context, enable_communication_interface=False
    )
    node.start()
    frames = Lane(node, for_frames=True)
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(Lane(node, for_frames=False).run)
            try:
                yield node, frames
            finally:
                node.finished = True
    finally:
        frames.shutdown()
        node.close()
        rclpy.shutdown(context=context)


def live_frames(
    topics: Mapping[Camera, str], joint_topic: str, rig: Rig, scene: Scene | None
) -> Generator[Mapping[Camera, Frame], None, None]:
    """The newest frames. Poses go to `rig` and objects to `scene` on the way."""
    arrived: deque[Mapping[Camera, Frame]] = deque()
    with _listener() as (node, lane):
        Poses(node, rig, joint_topic)
        if scene:
            ObjectReports(node, scene)
        Moments(node, Images(node, topics, rig.lenses), arrived.append)
        heard = time.monotonic()
        while time.monotonic() - heard < PATIENCE:
            lane.spin_once(timeout_sec=0.2)
            if arrived:
                yield arrived.popleft()
                heard = time.monotonic()
    raise GazeError(f"{' and '.join(topics.values())}: no image for {PATIENCE:g} s; is the camera running?")


def clicked_points(frame_id: str) -> Generator[Vector, None, None]:
    """From rviz's Publish Point tool."""
    clicks: deque[PointStamped] = deque()
    with _listener() as (node, lane):
        Part(node).subscribe(PointStamped, "/clicked_point", lambda click: clicks.append(click), 1, with_frames=True)
        while True:
            lane.spin_once(timeout_sec=0.2)
            if clicks:
                click = clicks.pop()
                if click.header.frame_id != frame_id:
                    raise GazeError(
                        f"the point is in `{click.header.frame_id}`; set rviz's fixed frame to `{frame_id}`"
                    )
                yield from_point(click.point)
