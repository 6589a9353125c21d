"""NICO's images as they come, turned into frames."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from statistics import median

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.camera_info import info_topic, lens_from_info
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.image_messages import to_bgr
from nico_gaze.nodes.inputs.matching import MatchingSubscription
from nico_gaze.nodes.outputs.health import ERROR
from nico_gaze.nodes.stamps import seconds
from nico_gaze.scene.lenses import lens_of

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}
SILENCE = 2.0  # seconds without an image before it is a problem

Listener = Callable[[Camera, Frame], None]


class _Eye:
    def __init__(self, node: GazeNode, camera: Camera, topic: str, lens: Lens | None, deliver: Listener) -> None:
        """Without a `lens`, it reads the CameraInfo."""
        self._node, self._camera, self._deliver, self._lens = node, camera, deliver, lens
        self._images = MatchingSubscription(node, topic, IMAGE_TYPES, self._on_image)
        self._subscriptions = [self._images]
        if lens is None:
            infos = MatchingSubscription(node, info_topic(self._images.topic), INFO_TYPES, self._on_info, latched=True)
            self._subscriptions.append(infos)
        self._info: tuple[object, ...] = ()
        self._heard, self._stamp = time.monotonic(), 0.0
        self._gaps: deque[float] = deque(maxlen=15)

    def listen(self) -> None:
        for subscription in self._subscriptions:
            subscription.refresh()
        is_silent = time.monotonic() - self._heard > SILENCE
        self._node.health.report(f"{self._camera} silent", self._why_silent() if is_silent else None, ERROR)

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()
        self._heard, self._stamp = time.monotonic(), 0.0
        self._node.health.report(f"{self._camera} silent", None)

    def _why_silent(self) -> str:
        topic = self._images.topic
        if not self._images.publishers:
            return f"no images: nothing publishes {topic}; start the camera, or set {self._camera}_topic"
        silent = f"no images: {topic} has a publisher but is silent; check the camera and its cable"
        if self._images.reliable:
            return silent
        return (
            f"{silent}. Its QoS is best effort, which loses large images: make it reliable, or start it with "
            "FASTRTPS_DEFAULT_PROFILES_FILE set to config/fastdds.xml"
        )

    def _on_info(self, message: CameraInfo) -> None:
        content = (message.width, message.height, message.distortion_model, *message.k, *message.d, message.roi)
        if content != self._info:
            self._info, problem = content, None
            try:
                self._lens = lens_from_info(message, info_topic(self._images.topic))
            except GazeError as error:
                self._lens, problem = None, str(error)
            self._node.health.report(f"{self._camera} info", problem, ERROR)

    def _on_image(self, message: Image | CompressedImage) -> None:
        health, topic, self._heard = self._node.health, self._images.topic, time.monotonic()
        health.count(f"{self._camera} images")
        now = self._node.now()
        stamp = seconds(message.header.stamp) or now
        try:
            frame = Frame(to_bgr(message), stamp, topic, topic, self._lens, message.header.frame_id, received=now)
            lens_of(frame, None)  # an image that does not fit its lens must not reach the stages
        except GazeError as error:
            health.report(f"{self._camera} image", f"{topic}: {error}", ERROR)
            return
        health.report(f"{self._camera} image", None)
        self._count_drops(stamp)
        self._deliver(self._camera, frame)
        self._heard = time.monotonic()  # a slow frame is no silence

    def _count_drops(self, stamp: float) -> None:
        """Frames that never reached us show as gaps between the stamps."""
        gap, self._stamp = stamp - self._stamp, stamp
        if 0 < gap < 1:
            self._gaps.append(gap)
            self._node.health.totals["dropped frames"] += max(int(gap / median(self._gaps) - 0.8), 0)


class Images(Part):
    """The chosen eyes. They are subscribed to only while some listener wants their images."""

    def __init__(self, node: GazeNode, topics: Mapping[Camera, str], lenses: Mapping[Camera, Lens]) -> None:
        super().__init__(node)
        self.cameras = tuple(topics)
        self.paused = False
        self._eyes = [_Eye(node, camera, topic, lenses.get(camera), self._deliver) for camera, topic in topics.items()]
        for eye in self._eyes:
            self.opened.callback(eye.close)
        self._listeners: list[tuple[Listener, Callable[[], bool]]] = []
        self.every(0.25, self._refresh, with_frames=True)
        node.on_wake(self._refresh)

    def add_listener(self, listener: Listener, wanted: Callable[[], bool] = lambda: True) -> None:
        self._listeners.append((listener, wanted))
        self._refresh()

    def _refresh(self) -> None:
        wanted = self.node.is_active and not self.paused and any(wants() for _, wants in self._listeners)
        for eye in self._eyes:
            if wanted:
                eye.listen()
            else:
                eye.close()

    def _deliver(self, camera: Camera, frame: Frame) -> None:
        for listener, wanted in self._listeners:
            if self.node.is_active and not self.paused and wanted():
                listener(camera, frame)
