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
from nico_gaze.media.image_topics import ImageTopic, Picture
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.matching import MatchingSubscription
from nico_gaze.nodes.outputs.health import ERROR
from nico_gaze.nodes.stamps import seconds
from nico_gaze.scene.lenses import lens_of

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}
DEPTHS: dict[type, int] = {CompressedImage: 150}  # video needs every packet, also those that come during a slow frame
SILENCE = 2.0  # seconds without an image before it is a problem
AWAITS_KEY_FRAME = (
    "its video lacks packets, so there is no picture until the next key frame; if this lasts, make the publisher "
    "reliable with a longer queue, and let it send a key frame each second"
)

Listener = Callable[[Camera, Frame], None]


class _Eye:
    def __init__(
        self, node: GazeNode, camera: Camera, topic: str, lenses: Mapping[Camera, Lens], deliver: Listener
    ) -> None:
        """While `lenses` has none for it, it reads the CameraInfo."""
        self._node, self._camera, self._deliver, self._from_files = node, camera, deliver, lenses
        self._images = MatchingSubscription(node, topic, IMAGE_TYPES, self._on_images, depths=DEPTHS)
        infos = info_topic(self._images.topic)
        self._infos = MatchingSubscription(node, infos, INFO_TYPES, self._on_info, latched=True)
        self._decoder = ImageTopic()
        self._lens: Lens | None = None  # of the CameraInfo
        self._info: tuple[object, ...] = ()
        self._heard, self._stamp = time.monotonic(), 0.0
        self._gaps: deque[float] = deque(maxlen=15)

    def listen(self) -> None:
        self._images.refresh()
        if self._camera in self._from_files:
            self._infos.close()
            self._lens, self._info = None, ()
            self._node.health.report(f"{self._camera} info", None)
        else:
            self._infos.refresh()
        is_silent = time.monotonic() - self._heard > SILENCE
        self._node.health.report(f"{self._camera} silent", self._why_silent() if is_silent else None, ERROR)

    def close(self) -> None:
        self._images.close()
        self._infos.close()
        self._heard, self._stamp, self._decoder = time.monotonic(), 0.0, ImageTopic()
        self._node.health.report(f"{self._camera} silent", None)
        self._node.health.report(f"{self._camera} video", None)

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

    def _on_info(self, messages: list[CameraInfo]) -> None:
        message = messages[-1]
        content = (message.width, message.height, message.distortion_model, *message.k, *message.d, message.roi)
        if content != self._info:
            self._info, problem = content, None
            try:
                self._lens = lens_from_info(message, info_topic(self._images.topic))
            except GazeError as error:
                self._lens, problem = None, str(error)
            self._node.health.report(f"{self._camera} info", problem, ERROR)

    def _on_images(self, messages: list[Image | CompressedImage]) -> None:
        """Only the newest picture goes on, so that a slow frame leaves no backlog."""
        health, now, self._heard = self._node.health, self._node.now(), time.monotonic()
        pictures = []
        for message in messages:
            health.count(f"{self._camera} images")
            pictures += self._decoder.add(message, now)
        if self._decoder.take_lost():
            health.report(f"{self._camera} video", f"{self._images.topic}: {AWAITS_KEY_FRAME}")
        if pictures:
            health.report(f"{self._camera} video", None)
            self._on_picture(pictures[-1])

    def _on_picture(self, picture: Picture) -> None:
        health, topic, header = self._node.health, self._images.topic, picture.header
        stamp = seconds(header.stamp) or picture.received
        try:
            frame = Frame(picture.to_bgr(), stamp, topic, topic, self._lens, header.frame_id, picture.received)
            # An image that does not fit its lens must not reach the stages.
            lens_of(frame, self._from_files.get(self._camera))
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
        """`lenses` are the rig's, which change with its lab."""
        super().__init__(node)
        self.cameras = tuple(topics)
        self.paused = False
        self._eyes = [_Eye(node, camera, topic, lenses, self._deliver) for camera, topic in topics.items()]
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
