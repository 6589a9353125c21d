"""A node for one or both of NICO's eyes, for labs without a ROS 2 driver. It also plays recordings."""

import heapq
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import repeat
from pathlib import Path

from builtin_interfaces.msg import Time as Stamp
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.lens import lens_for
from nico_gaze.labs import lens_file
from nico_gaze.media.camera_info import info_topic
from nico_gaze.media.devices import Framing, device_frames, is_device
from nico_gaze.media.sources import file_frames
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.image_messages import image_message, info_message
from nico_gaze.nodes.outputs.health import ERROR

RETRY = 1.0  # seconds between attempts to open a lost source
SILENCE = 3.0  # seconds without an image from a device before it is a problem
STALE = 1.0  # seconds; an older image has lain in the driver's buffer through a rest
SAME_MOMENT = 0.002  # seconds; containers round their times


class _Eye(Part):
    def __init__(self, node: GazeNode, prefix: str, camera: str) -> None:
        super().__init__(node)
        self.source: str = node.values[f"{prefix}source"]
        lab = node.values["lab"]
        path = node.values[f"{prefix}camera_file"] or (lab and lens_file(lab, camera))
        self.lens = read_lens(path) if path else None
        self._frame_id = node.values[f"{prefix}frame_id"]
        self.images = self.publisher(ImageMessage, node.values[f"{prefix}topic"], 1)
        self._infos = self.publisher(CameraInfo, info_topic(self.images.topic_name), 1)
        self.failure: str | None = None
        self.shortfall = ""  # how a device differs from what was asked of it
        self.sent, self._last_sent = 0, time.monotonic()

    @property
    def problem(self) -> str | None:
        silent = is_device(self.source) and time.monotonic() - self._last_sent > SILENCE
        return self.failure or (f"{self.source}: open, but it sends no images; check its cable" if silent else None)

    def send(self, image: Image, stamp: Stamp) -> None:
        header = Header(stamp=stamp, frame_id=self._frame_id)
        if self.lens:
            self._infos.publish(info_message(lens_for(self.lens, (image.shape[1], image.shape[0])), header))
        self.images.publish(image_message(image, header))
        self.failure, self._last_sent = None, time.monotonic()
        self.sent += 1


class CameraDriver(Part):
    """Each device has a thread, so that one goes on when the other is lost. Recordings share one, to stay in step."""

    def __init__(self, node: GazeNode) -> None:
        if bool(node.values["width"]) != bool(node.values["height"]):
            raise GazeError("give both width and height, or neither")
        self._eyes = [_Eye(node, "", node.values["eye"])]
        if node.values["right_source"]:
            self._eyes.append(_Eye(node, "right_", Camera.RIGHT))
        super().__init__(node)  # after its eyes, so that its threads stop before they close
        self._stop = threading.Event()
        threads = ThreadPoolExecutor(len(self._eyes))
        self._jobs = [
            threads.submit(self._keep_trying, [eye], partial(self._film, eye))
            for eye in self._eyes
            if is_device(eye.source)
        ]
        if recorded := [eye for eye in self._eyes if not is_device(eye.source)]:
            self._jobs.append(threads.submit(self._keep_trying, recorded, partial(self._play, recorded)))
        self.every(0.25, self._report)
        self.opened.callback(threads.shutdown)
        self.opened.callback(self._stop.set)

    def _report(self) -> None:
        for number, eye in enumerate(self._eyes):
            self.node.health.report(f"source {number}", eye.problem if self.node.is_active else None, ERROR)
            self.node.health.report(f"mode {number}", eye.shortfall or None)
        self.node.health.totals["images sent"] = sum(eye.sent for eye in self._eyes)
        for job in self._jobs:
            if job.done():
                job.result()  # a thread that failed ends the node
                self.node.finished = True

    def _keep_trying(self, eyes: list[_Eye], run: Callable[[], None]) -> None:
        while not self._stop.is_set():
            try:
                run()
            except (GazeError, OSError) as error:
                eyes[0].failure = f"{error}; trying again"
                self._stop.wait(RETRY)
            else:
                if not self.node.values["loop"]:
                    return

    def _await_activity(self) -> bool:
        """False once it is time to stop."""
        while not self.node.is_active and not self._stop.wait(0.05):
            pass
        return not self._stop.is_set()

    def _film(self, eye: _Eye) -> None:
        values = self.node.values
        size = eye.lens.size if eye.lens else None
        if values["width"]:
            size = values["width"], values["height"]
        framing = Framing(values["zoom"], values["pan"], values["tilt"])
        frames = device_frames(eye.source, size, values["rate"], None if framing == Framing() else framing)
        with closing(frames):
            for frame in frames:
                if not self._await_activity():
                    return
                eye.shortfall = frame.loss
                now, age = self.node.get_clock().now(), time.time() - frame.stamp
                if age < STALE:
                    captured = max(now.nanoseconds - round(1e9 * age), 0)
                    eye.send(frame.image, Time(nanoseconds=captured).to_msg())

    def _play(self, eyes: list[_Eye]) -> None:
        rate = self.node.values["rate"]
        # What is played only once must not be over before anybody listens.
        while not self.node.values["loop"] and not all(eye.images.get_subscription_count() for eye in eyes):
            if self._stop.wait(0.1):
                return
        with ExitStack() as files:
            streams = [
                zip(files.enter_context(closing(file_frames(Path(eye.source).expanduser(), rate))), repeat(eye))
                for eye in eyes
            ]
            start, moment = time.monotonic() + 1 / rate, -math.inf
            for frame, eye in heapq.merge(*streams, key=lambda entry: entry[0].stamp):
                if frame.stamp - moment > SAME_MOMENT:
                    if not self.node.is_active and self._await_activity():
                        start = time.monotonic() - frame.stamp
                    if self._stop.wait(start + frame.stamp - time.monotonic()):
                        return
                    moment, stamp = frame.stamp, self.node.get_clock().now().to_msg()
                eye.send(frame.image, stamp)
